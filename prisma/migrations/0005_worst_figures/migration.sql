-- Stored format 4. History keeps the worst moment of each period, and a reservation says who made it.

ALTER TABLE "history_samples" ADD COLUMN "peaks" JSONB;
ALTER TABLE "reservations" ADD COLUMN "creator" JSON;

-- Of two objects whose values are integers in text, the greater value for each key. Null stands for an empty one.
CREATE FUNCTION higher_peaks(JSONB, JSONB) RETURNS JSONB LANGUAGE sql IMMUTABLE AS $$
    SELECT jsonb_object_agg(key, peak::text) FROM (
        SELECT key, max(value::numeric) AS peak
        FROM (SELECT * FROM jsonb_each_text($1) UNION ALL SELECT * FROM jsonb_each_text($2)) AS entries
        GROUP BY key
    ) AS peaks
$$;

CREATE AGGREGATE highest_peaks(JSONB) (SFUNC = higher_peaks, STYPE = JSONB);
