FROM python:3.13-slim AS build
WORKDIR /source
COPY pyproject.toml requirements.lock README.md LICENSE ./
COPY src src
RUN python -m venv /opt/inkseek && /opt/inkseek/bin/pip install --no-cache-dir -c requirements.lock .

FROM python:3.13-slim
RUN useradd --system --uid 1000 inkseek && install -d -o inkseek -m 700 /data
COPY --from=build /opt/inkseek /opt/inkseek
ENV PATH=/opt/inkseek/bin:$PATH INKSEEK_DATA=/data XDG_CACHE_HOME=/data/cache
USER inkseek
VOLUME /data
EXPOSE 8000
HEALTHCHECK CMD ["python", "-c", "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz', timeout=10)"]
ENTRYPOINT ["inkseek"]
CMD ["serve", "--host", "0.0.0.0"]
