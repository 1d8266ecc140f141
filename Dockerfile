FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION
RUN --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOARCH=$TARGETARCH go build -trimpath -ldflags="-s -w -X main.release=$VERSION" -o /out/bot ./cmd/bot \
    && mkdir -p /out/root/data /out/root/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bot /bot
COPY --from=build --chown=65532:65532 /out/root/ /
USER 65532:65532
# Mount config.yaml here, and a volume for the bot's own data.
WORKDIR /data
# These are the defaults of http.listen. A hosting platform may set its own PORT.
ENV FOOTNOTE_HOST=0.0.0.0 PORT=8080
EXPOSE 8080
ENTRYPOINT ["/bot"]
CMD ["serve"]
