version: v2
clean: true
inputs:
  - directory: ../../proto
    paths:
      - ../../proto/sweepers/v1/game.proto
      - ../../proto/sweepers/v1/player.proto
plugins:
  - local: protoc-gen-es
    out: src/api/gen
    opt: target=ts
