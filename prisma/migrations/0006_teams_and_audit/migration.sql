-- Also of stored format 4. Scopes and teams, agents' own identities, the audit trail, and Argo CD's choices.

ALTER TABLE "tokens" ADD COLUMN "scope" JSON;
ALTER TABLE "clusters" ADD COLUMN "agent" JSON;
ALTER TABLE "reservations" ADD COLUMN "team" TEXT;

CREATE INDEX "reservations_team_idx" ON "reservations"("team");

CREATE TABLE "token_uses" (
    "token_id" TEXT NOT NULL,
    "used_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "token_uses_pkey" PRIMARY KEY ("token_id")
);

ALTER TABLE "token_uses" ADD CONSTRAINT "token_uses_token_id_fkey" FOREIGN KEY ("token_id") REFERENCES "tokens"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TABLE "audit_entries" (
    "id" BIGSERIAL NOT NULL,
    "time" TIMESTAMPTZ(3) NOT NULL,
    "actor" TEXT NOT NULL,
    "actor_description" TEXT,
    "team" TEXT,
    "action" TEXT NOT NULL,
    "target" TEXT NOT NULL,
    "cluster" TEXT,
    "details" JSON,

    CONSTRAINT "audit_entries_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "audit_entries_time_idx" ON "audit_entries"("time");

CREATE INDEX "audit_entries_target_id_idx" ON "audit_entries"("target", "id");

CREATE INDEX "audit_entries_actor_id_idx" ON "audit_entries"("actor", "id");

CREATE TABLE "application_sets" (
    "id" TEXT NOT NULL,
    "owner" TEXT NOT NULL,
    "name" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "version" INTEGER NOT NULL,
    "parameters_hash" TEXT NOT NULL,
    "choice" JSON NOT NULL,
    "changed_at" TIMESTAMPTZ(3) NOT NULL,
    "polled_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "application_sets_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "application_sets_name_key_owner_key" ON "application_sets"("name", "key", "owner");

CREATE INDEX "application_sets_owner_idx" ON "application_sets"("owner");
