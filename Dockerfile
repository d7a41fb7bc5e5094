FROM python:3.13-slim AS build
ARG PIP_INDEX_URL=https://pypi.org/simple
RUN pip install --no-cache-dir uv
WORKDIR /source
ENV UV_DEFAULT_INDEX=$PIP_INDEX_URL VIRTUAL_ENV=/app
COPY pyproject.toml uv.lock ./
# `uv sync` would go to the addresses in the lock file. This takes the same hashes from any mirror.
RUN uv export --quiet --frozen --extra alerts --no-emit-project -o requirements.txt \
 && uv venv /app && uv pip install --require-hashes -r requirements.txt
COPY . .
RUN uv pip install --no-deps .

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home fish && install -d -o fish -g fish -m 700 /data
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH FATFISH_HOME=/data FATFISH_HOST=0.0.0.0 PYTHONUNBUFFERED=1
USER fish
VOLUME /data
EXPOSE 4399
CMD ["fatfish", "up"]
