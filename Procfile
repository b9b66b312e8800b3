web: python -m bot serve
worker: python -m bot worker
