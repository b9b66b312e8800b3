FROM python:3.11-slim AS build
WORKDIR /src
COPY requirements.txt ./
RUN python -m venv /opt/whyred && /opt/whyred/bin/pip install --no-cache-dir -r requirements.txt
COPY pyproject.toml README.md ./
COPY docs/verdicts.md docs/
COPY rules rules/
COPY bot bot/
RUN /opt/whyred/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python:3.11-slim
COPY --from=build /opt/whyred /opt/whyred
RUN install -d -o 10001 -g 10001 -m 700 /data
# With more arenas, each thread keeps the memory that a large report has passed through.
ENV PATH=/opt/whyred/bin:$PATH WHYRED_DATA_DIR=/data PORT=8080 MALLOC_ARENA_MAX=2
USER 10001:10001
VOLUME /data
EXPOSE 8080
# Not urllib, which would send the request to HTTP_PROXY.
HEALTHCHECK --start-period=60s --timeout=10s CMD ["python", "-c", "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT']), timeout=8); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["whyred"]
CMD ["serve"]
