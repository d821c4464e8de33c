version: v2
clean: true
inputs:
  - directory: ../../proto
    paths:
      - ../../proto/sweepers/v1/game.proto
      - ../../proto/sweepers/v1/player.proto
      - ../../proto/sweepers/v1/coach.proto
      - ../../proto/sweepers/v1/world.proto
plugins:
  - local: protoc-gen-es
    out: src/api/gen
    opt: target=ts
