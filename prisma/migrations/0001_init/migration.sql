CREATE TABLE "clusters" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "labels" JSON NOT NULL,
    "taints" JSON NOT NULL,
    "properties" JSON NOT NULL,
    "stale_after_ms" DOUBLE PRECISION,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "clusters_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "inboxes" (
    "cluster_id" INTEGER NOT NULL,
    "version" BIGINT NOT NULL DEFAULT 0,
    "cluster_uid" TEXT,
    "received_at" TIMESTAMPTZ(3),
    "state" JSON,
    "changed" JSONB NOT NULL DEFAULT '{}',

    CONSTRAINT "inboxes_pkey" PRIMARY KEY ("cluster_id")
);

CREATE TABLE "inbox_pieces" (
    "cluster_id" INTEGER NOT NULL,
    "section" TEXT NOT NULL,
    "version" BIGINT NOT NULL,
    "payload" BYTEA NOT NULL,

    CONSTRAINT "inbox_pieces_pkey" PRIMARY KEY ("cluster_id","section","version")
);

CREATE TABLE "observations" (
    "cluster_id" INTEGER NOT NULL,
    "generation" BIGINT NOT NULL DEFAULT 0,
    "inbox_version" BIGINT NOT NULL DEFAULT 0,
    "silent" BOOLEAN NOT NULL DEFAULT false,
    "times" JSONB NOT NULL DEFAULT '{}',
    "txid" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "observations_pkey" PRIMARY KEY ("cluster_id")
);

CREATE TABLE "summaries" (
    "cluster_id" INTEGER NOT NULL,
    "summary" JSON NOT NULL,
    "parts" JSONB NOT NULL,

    CONSTRAINT "summaries_pkey" PRIMARY KEY ("cluster_id")
);

CREATE TABLE "summary_parts" (
    "cluster_id" INTEGER NOT NULL,
    "digest" TEXT NOT NULL,
    "payload" BYTEA NOT NULL,

    CONSTRAINT "summary_parts_pkey" PRIMARY KEY ("cluster_id","digest")
);

CREATE TABLE "tokens" (
    "id" TEXT NOT NULL,
    "hash" TEXT NOT NULL,
    "role" TEXT NOT NULL,
    "cluster_id" INTEGER,
    "description" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3),

    CONSTRAINT "tokens_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "node_groups" (
    "name" TEXT NOT NULL,
    "spec" JSON NOT NULL,

    CONSTRAINT "node_groups_pkey" PRIMARY KEY ("name")
);

CREATE TABLE "reservations" (
    "id" TEXT NOT NULL,
    "cluster_id" INTEGER NOT NULL,
    "workload" JSON NOT NULL,
    "node_group" TEXT,
    "replicas" INTEGER NOT NULL,
    "bound" INTEGER NOT NULL DEFAULT 0,
    "ttl_seconds" INTEGER NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "expires_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "reservations_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "idempotent_answers" (
    "key" TEXT NOT NULL,
    "request_hash" TEXT NOT NULL,
    "answer" JSON NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "idempotent_answers_pkey" PRIMARY KEY ("key")
);

CREATE TABLE "history_samples" (
    "cluster_id" INTEGER NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "figures" JSON NOT NULL,
    "stale" BOOLEAN NOT NULL,
    "was_stale" BOOLEAN NOT NULL,

    CONSTRAINT "history_samples_pkey" PRIMARY KEY ("cluster_id","time")
);

CREATE TABLE "history_events" (
    "id" BIGSERIAL NOT NULL,
    "cluster_id" INTEGER NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "event" JSON NOT NULL,

    CONSTRAINT "history_events_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "changes" (
    "kind" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "revision" BIGINT NOT NULL,
    "removed_at" TIMESTAMPTZ(3),

    CONSTRAINT "changes_pkey" PRIMARY KEY ("kind","key")
);

CREATE TABLE "revision_counter" (
    "id" INTEGER NOT NULL,
    "revision" BIGINT NOT NULL,
    "horizon" BIGINT NOT NULL,

    CONSTRAINT "revision_counter_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "ingest_window" (
    "id" INTEGER NOT NULL,
    "opened_at" TIMESTAMPTZ(3) NOT NULL,
    "seen_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "ingest_window_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "clusters_name_key" ON "clusters"("name");

CREATE UNIQUE INDEX "inboxes_cluster_uid_key" ON "inboxes"("cluster_uid");

CREATE UNIQUE INDEX "tokens_hash_key" ON "tokens"("hash");

CREATE INDEX "tokens_cluster_id_idx" ON "tokens"("cluster_id");

CREATE INDEX "reservations_cluster_id_idx" ON "reservations"("cluster_id");

CREATE INDEX "history_events_cluster_id_id_idx" ON "history_events"("cluster_id", "id");

CREATE UNIQUE INDEX "changes_revision_key" ON "changes"("revision");

ALTER TABLE "inboxes" ADD CONSTRAINT "inboxes_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "inbox_pieces" ADD CONSTRAINT "inbox_pieces_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "observations" ADD CONSTRAINT "observations_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "summaries" ADD CONSTRAINT "summaries_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "summary_parts" ADD CONSTRAINT "summary_parts_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "tokens" ADD CONSTRAINT "tokens_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "reservations" ADD CONSTRAINT "reservations_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "history_samples" ADD CONSTRAINT "history_samples_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "history_events" ADD CONSTRAINT "history_events_cluster_id_fkey" FOREIGN KEY ("cluster_id") REFERENCES "clusters"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Large payloads are already deflated.
ALTER TABLE "inbox_pieces" ALTER COLUMN "payload" SET STORAGE EXTERNAL;
ALTER TABLE "summary_parts" ALTER COLUMN "payload" SET STORAGE EXTERNAL;

-- Room for updates in place, in the rows that every snapshot rewrites.
ALTER TABLE "inboxes" SET (fillfactor = 50);
ALTER TABLE "observations" SET (fillfactor = 50);

INSERT INTO "revision_counter" VALUES (1, 0, 0);
INSERT INTO "ingest_window" VALUES (1, 'epoch', 'epoch');

-- The counter's row lock is held until commit, so revisions become visible in order. The triggers are deferred to
-- commit time, so that the lock is always the last one taken and no stalled client can be left holding it.
CREATE FUNCTION record_change() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    changed RECORD;
    changed_key TEXT;
    next_revision BIGINT;
BEGIN
    IF TG_OP = 'DELETE' THEN changed := OLD; ELSE changed := NEW; END IF;
    IF TG_TABLE_NAME = 'summaries' THEN
        SELECT name INTO changed_key FROM clusters WHERE id = changed.cluster_id;
    ELSIF TG_TABLE_NAME IN ('clusters', 'node_groups') THEN
        changed_key := changed.name;
    ELSE
        changed_key := changed.id;
    END IF;
    IF changed_key IS NULL OR (TG_OP = 'UPDATE' AND OLD::text = NEW::text) THEN
        RETURN NULL;
    END IF;

    UPDATE revision_counter SET revision = revision + 1 RETURNING revision INTO next_revision;
    INSERT INTO changes (kind, key, revision, removed_at)
    VALUES (TG_ARGV[0], changed_key, next_revision, CASE WHEN TG_OP = 'DELETE' THEN now() END)
    ON CONFLICT (kind, key) DO UPDATE SET revision = excluded.revision, removed_at = excluded.removed_at;
    PERFORM pg_notify('fleetgauge', '');
    RETURN NULL;
END
$$;

CREATE CONSTRAINT TRIGGER record_change AFTER INSERT OR UPDATE OR DELETE ON "clusters"
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION record_change('cluster');
CREATE CONSTRAINT TRIGGER record_change AFTER INSERT OR UPDATE ON "summaries"
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION record_change('cluster');
CREATE CONSTRAINT TRIGGER record_change AFTER INSERT OR UPDATE OR DELETE ON "tokens"
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION record_change('token');
CREATE CONSTRAINT TRIGGER record_change AFTER INSERT OR UPDATE OR DELETE ON "node_groups"
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION record_change('nodeGroup');
CREATE CONSTRAINT TRIGGER record_change AFTER INSERT OR UPDATE OR DELETE ON "reservations"
    INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION record_change('reservation');
