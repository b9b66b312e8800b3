web: whyred serve
worker: whyred worker
