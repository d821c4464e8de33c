-- The SQLite script of the same name explains these.

ALTER TABLE replay_players ADD COLUMN seen_by TEXT COLLATE "C";
UPDATE replay_players SET seen_by = (
    SELECT CASE
        WHEN only_for IS NULL AND listed = 1 THEN ''
        WHEN only_for IS NULL THEN player
        WHEN listed = 1 OR only_for = player THEN only_for
    END FROM replays WHERE id = replay
);
DROP INDEX replay_players_by_tag;
CREATE INDEX replay_players_by_tag ON replay_players (tag, seen_by, finished_at, replay);

ALTER TABLE rooms ADD COLUMN released BIGINT NOT NULL DEFAULT 0;

CREATE TABLE players (
    player TEXT COLLATE "C" PRIMARY KEY,
    name TEXT COLLATE "C" NOT NULL,
    bot BIGINT NOT NULL,
    rating BIGINT NOT NULL DEFAULT 1500000000,
    deviation BIGINT NOT NULL DEFAULT 350000000,
    volatility BIGINT NOT NULL DEFAULT 60000,
    games BIGINT NOT NULL DEFAULT 0,
    wins BIGINT NOT NULL DEFAULT 0,
    rated_at BIGINT NOT NULL DEFAULT 0,
    ladder_until BIGINT NOT NULL DEFAULT 0,
    walkouts BIGINT NOT NULL DEFAULT 0,
    walked_out_at BIGINT NOT NULL DEFAULT 0,
    streak BIGINT NOT NULL DEFAULT 0,
    streak_day BIGINT NOT NULL DEFAULT 0
);
CREATE INDEX players_by_rating ON players (rating, player) WHERE ladder_until > 0;
CREATE INDEX players_by_lapse ON players (ladder_until) WHERE ladder_until > 0;

CREATE TABLE ratings (
    player TEXT COLLATE "C" NOT NULL,
    game BIGINT NOT NULL,
    rating BIGINT NOT NULL,
    PRIMARY KEY (player, game)
);

CREATE TABLE racing (player TEXT COLLATE "C" PRIMARY KEY, room_name TEXT COLLATE "C" NOT NULL);

CREATE TABLE dailies (
    player TEXT COLLATE "C" NOT NULL,
    day BIGINT NOT NULL,
    result BYTEA NOT NULL,
    PRIMARY KEY (player, day)
);
ALTER TABLE replays ADD COLUMN day BIGINT NOT NULL DEFAULT 0;

CREATE TABLE seats (
    room BIGINT NOT NULL,
    player_id BIGINT NOT NULL,
    player TEXT COLLATE "C" NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (room, player_id)
);
CREATE INDEX seats_by_player ON seats (player);
CREATE TABLE unread_rooms (room BIGINT PRIMARY KEY);
INSERT INTO unread_rooms SELECT id FROM rooms;
CREATE TABLE erasures (
    room BIGINT NOT NULL,
    player_id BIGINT NOT NULL,
    player TEXT COLLATE "C" NOT NULL,
    since BIGINT NOT NULL,
    PRIMARY KEY (room, player_id)
);
CREATE INDEX erasures_by_player ON erasures (player);
CREATE INDEX scores_by_holder ON scores (holder, week, score_table);
CREATE INDEX scores_by_room ON scores (room, score_table);

CREATE TABLE sanctions (
    kind BIGINT NOT NULL,
    target TEXT COLLATE "C" NOT NULL,
    reason TEXT COLLATE "C" NOT NULL,
    ends_at BIGINT NOT NULL,
    PRIMARY KEY (kind, target)
);
INSERT INTO sanctions SELECT 1, address, '', 9223372036854775807 FROM bans;
DROP TABLE bans;

CREATE TABLE announcements (id BIGINT PRIMARY KEY, announcement BYTEA NOT NULL, ends_at BIGINT NOT NULL);

ALTER TABLE nodes ADD COLUMN online BIGINT NOT NULL DEFAULT 0;
ALTER TABLE nodes ADD COLUMN searching BIGINT NOT NULL DEFAULT 0;

ALTER TABLE replay_players ADD COLUMN to_count BIGINT NOT NULL DEFAULT 1;
CREATE INDEX replay_players_to_count ON replay_players (player, finished_at) WHERE to_count = 1;
CREATE TABLE tallies (
    player TEXT COLLATE "C" NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    played_at BIGINT NOT NULL,
    tally BYTEA NOT NULL,
    PRIMARY KEY (player, kind)
);
CREATE TABLE games (
    player TEXT COLLATE "C" NOT NULL,
    kind TEXT COLLATE "C" NOT NULL,
    number BIGINT NOT NULL,
    won BIGINT NOT NULL,
    time BIGINT,
    game BYTEA NOT NULL,
    PRIMARY KEY (player, kind, number)
);
CREATE INDEX games_won ON games (player, kind, number) WHERE won = 1;
CREATE INDEX games_by_time ON games (player, kind, time, number) WHERE time IS NOT NULL;
CREATE TABLE sectors (
    y BIGINT NOT NULL,
    x BIGINT NOT NULL,
    mines BIGINT NOT NULL,
    safe_left BIGINT NOT NULL,
    credited BIGINT NOT NULL,
    changed_at BIGINT NOT NULL,
    state BYTEA NOT NULL,
    PRIMARY KEY (y, x)
);
CREATE TABLE workplaces (y BIGINT NOT NULL, x BIGINT NOT NULL, PRIMARY KEY (y, x));
CREATE TABLE diggers (player TEXT COLLATE "C" PRIMARY KEY, id BIGINT NOT NULL, state BYTEA NOT NULL);
CREATE INDEX diggers_by_id ON diggers (id);
