FROM python:3.13-slim AS build
RUN pip install --no-cache-dir uv
WORKDIR /source
ENV UV_PROJECT_ENVIRONMENT=/app
COPY pyproject.toml uv.lock ./
RUN uv sync --frozen --no-dev --extra alerts --no-install-project
COPY . .
RUN uv sync --frozen --no-dev --extra alerts --no-editable

FROM python:3.13-slim
RUN useradd --uid 1000 --create-home fish && install -d -o fish -g fish -m 700 /data
COPY --from=build /app /app
ENV PATH=/app/bin:$PATH FATFISH_HOME=/data FATFISH_HOST=0.0.0.0 PYTHONUNBUFFERED=1
USER fish
VOLUME /data
EXPOSE 4399
CMD ["fatfish", "up"]
