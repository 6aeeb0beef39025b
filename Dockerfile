FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X github.com/pager/pager/internal/app.release=$VERSION" -o /out/pager ./cmd/pager \
    && mkdir /out/data

# This base holds root certificates and an unprivileged user, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/pager /usr/local/bin/pager
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV PAGER_DATA=/data PAGER_LISTEN=:8080
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["pager"]
CMD ["serve"]
