-- Times are milliseconds since 1970 UTC. Facts and checkpoints are MessagePack with field
-- names; what is only ever sent to clients is stored as its protobuf message.

-- One row.
CREATE TABLE server (
    format BIGINT NOT NULL,
    -- Keys the tags, so that nobody can search offline for a token with another's tag.
    secret BLOB NOT NULL,
    probed_at BIGINT NOT NULL
);

CREATE TABLE rooms (
    id BIGINT PRIMARY KEY,
    -- NULL once the room is closed.
    name TEXT UNIQUE,
    listed BIGINT NOT NULL,
    players BIGINT NOT NULL,
    active_at BIGINT NOT NULL,
    settings BLOB NOT NULL
);
CREATE INDEX rooms_by_activity ON rooms (active_at);

-- What every append is checked against. It is apart from `rooms` to keep its rows small.
CREATE TABLE heads (
    room BIGINT PRIMARY KEY,
    version BIGINT NOT NULL,
    -- Rises whenever the room's last writer must stop.
    epoch BIGINT NOT NULL
) WITHOUT ROWID;

-- One row a commit: the steps that lead up to `version`.
CREATE TABLE log (
    room BIGINT NOT NULL,
    version BIGINT NOT NULL,
    steps BLOB NOT NULL,
    PRIMARY KEY (room, version)
) WITHOUT ROWID;

CREATE TABLE checkpoints (
    room BIGINT NOT NULL,
    version BIGINT NOT NULL,
    -- The stage that starts here; 0 within a stage, where only the latest is kept.
    stage BIGINT NOT NULL,
    state BLOB NOT NULL,
    PRIMARY KEY (room, version)
);

CREATE TABLE replays (
    id TEXT PRIMARY KEY,
    room BIGINT NOT NULL,
    stage BIGINT NOT NULL,
    first_version BIGINT NOT NULL,
    last_version BIGINT NOT NULL,
    finished_at BIGINT NOT NULL,
    listed BIGINT NOT NULL,
    -- In a prepared room, the only player who may see it.
    only_for TEXT,
    summary BLOB NOT NULL,
    UNIQUE (room, stage)
);
CREATE INDEX replays_by_age ON replays (finished_at);

CREATE TABLE replay_players (
    replay TEXT NOT NULL,
    player_id BIGINT NOT NULL,
    player TEXT NOT NULL,
    tag TEXT NOT NULL,
    finished_at BIGINT NOT NULL,
    PRIMARY KEY (replay, player_id)
) WITHOUT ROWID;
CREATE INDEX replay_players_by_tag ON replay_players (tag, finished_at);

CREATE TABLE score_tables (name TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE scores (
    score_table TEXT NOT NULL,
    holder TEXT NOT NULL,
    -- Counted from 1970; 0 for all time.
    week BIGINT NOT NULL,
    -- A time, or minus the points: lower is better.
    sort BIGINT NOT NULL,
    set_at BIGINT NOT NULL,
    room BIGINT NOT NULL,
    stage BIGINT NOT NULL,
    entry BLOB NOT NULL,
    PRIMARY KEY (score_table, holder, week)
) WITHOUT ROWID;
CREATE INDEX scores_by_rank ON scores (score_table, week, sort, set_at);

CREATE TABLE bans (address TEXT PRIMARY KEY) WITHOUT ROWID;
