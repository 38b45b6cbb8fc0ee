FROM rust:1.95-trixie AS build
WORKDIR /src
COPY . .
RUN cargo build --locked --release

FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /src/target/release/boop /usr/local/bin/boop
# A journal inside the container would be lost with it, so writes need one that is named.
ENV BOOP_USUAL_CORPUS=/data/corpus.json \
    BOOP_NAMED_JOURNAL_ONLY=1 \
    XDG_CACHE_HOME=/tmp/cache
USER 65532:65532
EXPOSE 8090
ENTRYPOINT ["/usr/local/bin/boop"]
CMD ["mcp"]
