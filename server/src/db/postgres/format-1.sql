-- The SQLite script of the same name explains these. Text is compared by its bytes, as there.

CREATE TABLE server (
    format BIGINT NOT NULL,
    secret BYTEA NOT NULL,
    probed_at BIGINT NOT NULL
);

CREATE TABLE rooms (
    id BIGINT PRIMARY KEY,
    name TEXT COLLATE "C" UNIQUE,
    listed BIGINT NOT NULL,
    players BIGINT NOT NULL,
    active_at BIGINT NOT NULL,
    settings BYTEA NOT NULL
);
CREATE INDEX rooms_by_activity ON rooms (active_at);
CREATE TABLE heads (
    room BIGINT PRIMARY KEY,
    version BIGINT NOT NULL,
    epoch BIGINT NOT NULL
);
CREATE TABLE log (
    room BIGINT NOT NULL,
    version BIGINT NOT NULL,
    steps BYTEA NOT NULL,
    PRIMARY KEY (room, version)
);

CREATE TABLE checkpoints (
    room BIGINT NOT NULL,
    version BIGINT NOT NULL,
    stage BIGINT NOT NULL,
    state BYTEA NOT NULL,
    PRIMARY KEY (room, version)
);

CREATE TABLE replays (
    id TEXT COLLATE "C" PRIMARY KEY,
    room BIGINT NOT NULL,
    stage BIGINT NOT NULL,
    first_version BIGINT NOT NULL,
    last_version BIGINT NOT NULL,
    finished_at BIGINT NOT NULL,
    listed BIGINT NOT NULL,
    only_for TEXT COLLATE "C",
    summary BYTEA NOT NULL,
    UNIQUE (room, stage)
);
CREATE INDEX replays_by_age ON replays (finished_at);

CREATE TABLE replay_players (
    replay TEXT COLLATE "C" NOT NULL,
    player_id BIGINT NOT NULL,
    player TEXT COLLATE "C" NOT NULL,
    tag TEXT COLLATE "C" NOT NULL,
    finished_at BIGINT NOT NULL,
    PRIMARY KEY (replay, player_id)
);
CREATE INDEX replay_players_by_tag ON replay_players (tag, finished_at);

CREATE TABLE score_tables (name TEXT COLLATE "C" PRIMARY KEY);

CREATE TABLE scores (
    score_table TEXT COLLATE "C" NOT NULL,
    holder TEXT COLLATE "C" NOT NULL,
    week BIGINT NOT NULL,
    sort BIGINT NOT NULL,
    set_at BIGINT NOT NULL,
    room BIGINT NOT NULL,
    stage BIGINT NOT NULL,
    entry BYTEA NOT NULL,
    PRIMARY KEY (score_table, holder, week)
);
CREATE INDEX scores_by_rank ON scores (score_table, week, sort, set_at);

CREATE TABLE bans (address TEXT COLLATE "C" PRIMARY KEY);
