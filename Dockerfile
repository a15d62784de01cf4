# See docs/other-ci.md. Either base may be replaced, by a mirror or a digest.
ARG GO_IMAGE=golang:1.26-alpine
ARG RUN_IMAGE=alpine:3.23

FROM ${GO_IMAGE} AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=0.0.0-dev
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false \
    -ldflags="-s -w -X a3s-action/internal/version.release=${VERSION}" \
    -o /out/a3s-action ./cmd/a3s-action

FROM ${RUN_IMAGE}
RUN apk add --no-cache ca-certificates git
COPY --from=build /out/a3s-action /usr/local/bin/a3s-action
# No USER: a container action must be root to write to the runner's folders.
# No ENTRYPOINT: other CI systems start a shell in the image.
# No shell form: it would keep signals, and may drop INPUT_ names with a hyphen.
CMD ["a3s-action"]
