CREATE SCHEMA rota;
CREATE FUNCTION rota.count_delete() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
                INSERT INTO rota.task_counts AS kept
                SELECT project, status, sum(tasks), sum(unknown) FROM (SELECT project, status, -1 AS tasks, -cost_unknown::int AS unknown FROM went) AS changes
                GROUP BY project, status HAVING sum(tasks) <> 0 OR sum(unknown) <> 0
                ON CONFLICT (project, status) DO UPDATE SET
                    tasks = kept.tasks + excluded.tasks,
                    cost_unknown = kept.cost_unknown + excluded.cost_unknown;
                RETURN NULL;
            END $$;
CREATE FUNCTION rota.count_insert() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
                INSERT INTO rota.task_counts AS kept
                SELECT project, status, sum(tasks), sum(unknown) FROM (SELECT project, status, 1 AS tasks, cost_unknown::int AS unknown FROM came) AS changes
                GROUP BY project, status HAVING sum(tasks) <> 0 OR sum(unknown) <> 0
                ON CONFLICT (project, status) DO UPDATE SET
                    tasks = kept.tasks + excluded.tasks,
                    cost_unknown = kept.cost_unknown + excluded.cost_unknown;
                RETURN NULL;
            END $$;
CREATE FUNCTION rota.count_update() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN
                INSERT INTO rota.task_counts AS kept
                SELECT project, status, sum(tasks), sum(unknown) FROM (SELECT project, status, 1 AS tasks, cost_unknown::int AS unknown FROM came UNION ALL SELECT project, status, -1 AS tasks, -cost_unknown::int AS unknown FROM went) AS changes
                GROUP BY project, status HAVING sum(tasks) <> 0 OR sum(unknown) <> 0
                ON CONFLICT (project, status) DO UPDATE SET
                    tasks = kept.tasks + excluded.tasks,
                    cost_unknown = kept.cost_unknown + excluded.cost_unknown;
                RETURN NULL;
            END $$;
CREATE FUNCTION rota.refuse_change() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'the event log is append-only'; END $$;
CREATE TABLE rota.actors (
    project text NOT NULL,
    name text NOT NULL,
    role text NOT NULL,
    duty text DEFAULT 'on'::text NOT NULL,
    epoch bigint DEFAULT '0'::bigint NOT NULL,
    phase text DEFAULT 'gone'::text NOT NULL,
    leaving boolean DEFAULT false NOT NULL,
    pid integer,
    node text,
    crashes timestamp with time zone[] DEFAULT '{}'::timestamp with time zone[] NOT NULL,
    crash_total bigint DEFAULT '0'::bigint NOT NULL,
    last_crash text,
    waiting text,
    waiting_until timestamp with time zone,
    needs_person boolean DEFAULT false NOT NULL,
    CONSTRAINT actors_alive_with_pid CHECK (((phase = 'alive'::text) = (pid IS NOT NULL))),
    CONSTRAINT actors_known_duty CHECK ((duty = ANY (ARRAY['on'::text, 'stopped'::text, 'crashed'::text, 'retired'::text]))),
    CONSTRAINT actors_known_phase CHECK ((phase = ANY (ARRAY['starting'::text, 'alive'::text, 'gone'::text]))),
    CONSTRAINT actors_known_role CHECK ((role = ANY (ARRAY['agent'::text, 'gatekeeper'::text, 'merger'::text, 'drain'::text, 'monitor'::text])))
);
CREATE TABLE rota.agent_states (
    project text NOT NULL,
    name text NOT NULL,
    status text NOT NULL,
    task text,
    attempt bigint,
    paused_because text,
    CONSTRAINT agent_states_holds_with_status CHECK ((((status = ANY (ARRAY['working'::text, 'awaiting_approval'::text, 'awaiting_gate'::text])) = (task IS NOT NULL)) AND ((task IS NULL) = (attempt IS NULL)))),
    CONSTRAINT agent_states_known_status CHECK ((status = ANY (ARRAY['idle'::text, 'working'::text, 'awaiting_approval'::text, 'awaiting_gate'::text, 'idle_tripped'::text, 'paused'::text])))
);
CREATE TABLE rota.agents (
    project text NOT NULL,
    name text NOT NULL,
    module text NOT NULL,
    extra boolean DEFAULT false NOT NULL,
    limits jsonb NOT NULL,
    consecutive_blocked bigint DEFAULT '0'::bigint NOT NULL,
    tripped boolean DEFAULT false NOT NULL,
    trip_total bigint DEFAULT '0'::bigint NOT NULL
);
CREATE TABLE rota.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE rota.attempts (
    id bigint NOT NULL,
    project text NOT NULL,
    task text NOT NULL,
    number integer NOT NULL,
    agent text NOT NULL,
    epoch bigint NOT NULL,
    is_correction boolean DEFAULT false NOT NULL,
    node text DEFAULT ''::text NOT NULL,
    log_path text DEFAULT ''::text NOT NULL,
    log_tail text DEFAULT ''::text NOT NULL,
    started_at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    ended_at timestamp with time zone,
    outcome text,
    answer text,
    orphaned_by text,
    stranded boolean DEFAULT false NOT NULL,
    commit text,
    summary text DEFAULT ''::text NOT NULL,
    cost bigint,
    cost_partial boolean DEFAULT false NOT NULL,
    review_cost bigint DEFAULT '0'::bigint NOT NULL,
    CONSTRAINT attempts_ended_with_outcome CHECK (((ended_at IS NULL) = (outcome IS NULL))),
    CONSTRAINT attempts_known_answer CHECK ((answer = ANY (ARRAY['changes_requested'::text, 'passed'::text, 'failed'::text, 'excused'::text])))
);
ALTER TABLE rota.attempts ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME rota.attempts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE rota.bundles (
    project text NOT NULL,
    task text NOT NULL,
    data bytea NOT NULL
);
CREATE TABLE rota.checkpoints (
    project text NOT NULL,
    task text NOT NULL,
    conversation bytea NOT NULL,
    commit text,
    bundle bytea
);
CREATE TABLE rota.dependencies (
    project text NOT NULL,
    task text NOT NULL,
    needs text NOT NULL
);
CREATE TABLE rota.events (
    id bigint NOT NULL,
    project text NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    type text NOT NULL,
    actor text NOT NULL,
    task text,
    agent text,
    data jsonb NOT NULL
);
ALTER TABLE rota.events ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME rota.events_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE rota.forge_pulls (
    project text NOT NULL,
    task text NOT NULL,
    repository text NOT NULL,
    number bigint NOT NULL,
    url text NOT NULL,
    attempt bigint,
    restacked text[] DEFAULT '{}'::text[] NOT NULL,
    waiting text DEFAULT ''::text NOT NULL,
    person_after timestamp with time zone,
    answered bigint[] DEFAULT '{}'::bigint[] NOT NULL,
    finished boolean DEFAULT false NOT NULL
);
CREATE TABLE rota.landings (
    project text NOT NULL,
    target text NOT NULL,
    expected text,
    commit text NOT NULL,
    bundle bytea,
    commits json NOT NULL
);
CREATE TABLE rota.modules (
    project text NOT NULL,
    name text NOT NULL
);
CREATE TABLE rota.outbox (
    id bigint NOT NULL,
    project text NOT NULL,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    kind text NOT NULL,
    addressee text,
    attempt bigint,
    epoch bigint,
    notice text,
    done_at timestamp with time zone,
    failures bigint DEFAULT '0'::bigint NOT NULL,
    error text,
    set_aside boolean DEFAULT false NOT NULL
);
ALTER TABLE rota.outbox ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME rota.outbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE rota.projects (
    name text NOT NULL,
    slug text NOT NULL,
    root text NOT NULL,
    settings jsonb NOT NULL,
    file_limits jsonb NOT NULL,
    mode text DEFAULT 'down'::text NOT NULL,
    cluster text DEFAULT ''::text NOT NULL,
    dashboard text,
    catching_up boolean DEFAULT false NOT NULL,
    base_try jsonb,
    spent bigint DEFAULT '0'::bigint NOT NULL,
    reserved bigint DEFAULT '0'::bigint NOT NULL,
    CONSTRAINT projects_known_mode CHECK ((mode = ANY (ARRAY['up'::text, 'finishing'::text, 'down'::text]))),
    CONSTRAINT projects_money_is_not_negative CHECK (((spent >= 0) AND (reserved >= 0)))
);
CREATE TABLE rota.pull_requests (
    project text NOT NULL,
    task text NOT NULL,
    number bigint NOT NULL,
    commit text NOT NULL,
    state text NOT NULL,
    CONSTRAINT pull_requests_known_state CHECK ((state = ANY (ARRAY['open'::text, 'merged'::text, 'closed'::text])))
);
CREATE TABLE rota.stories (
    project text NOT NULL,
    id text NOT NULL,
    ready boolean NOT NULL
);
CREATE TABLE rota.task_counts (
    project text NOT NULL,
    status text NOT NULL,
    tasks bigint DEFAULT '0'::bigint NOT NULL,
    cost_unknown bigint DEFAULT '0'::bigint NOT NULL
);
CREATE TABLE rota.tasks (
    project text NOT NULL,
    id text NOT NULL,
    "position" bigint NOT NULL,
    title text NOT NULL,
    description text DEFAULT ''::text NOT NULL,
    acceptance text[] DEFAULT '{}'::text[] NOT NULL,
    "check" text DEFAULT ''::text NOT NULL,
    command text DEFAULT ''::text NOT NULL,
    module text NOT NULL,
    story text,
    priority bigint DEFAULT '0'::bigint NOT NULL,
    branch text NOT NULL,
    status text DEFAULT 'todo'::text NOT NULL,
    status_since timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    owner text,
    checker text,
    attempt bigint,
    rework boolean DEFAULT false NOT NULL,
    corrections bigint DEFAULT '0'::bigint NOT NULL,
    conflicts bigint DEFAULT '0'::bigint NOT NULL,
    gate_errors bigint DEFAULT '0'::bigint NOT NULL,
    lost_checks bigint DEFAULT '0'::bigint NOT NULL,
    resumes bigint DEFAULT '0'::bigint NOT NULL,
    withheld boolean DEFAULT false NOT NULL,
    approved_for text,
    suspect boolean DEFAULT false NOT NULL,
    contested text[] DEFAULT '{}'::text[] NOT NULL,
    reason text,
    origin text,
    findings text DEFAULT ''::text NOT NULL,
    hint text DEFAULT ''::text NOT NULL,
    commit text,
    spent bigint DEFAULT '0'::bigint NOT NULL,
    reserved bigint DEFAULT '0'::bigint NOT NULL,
    cost_unknown boolean DEFAULT false NOT NULL,
    CONSTRAINT tasks_approved_while_passed CHECK (((approved_for IS NULL) OR (status = 'passed'::text))),
    CONSTRAINT tasks_blocked_with_reason CHECK ((((status = 'blocked'::text) = (reason IS NOT NULL)) AND ((reason IS NULL) = (origin IS NULL)))),
    CONSTRAINT tasks_checked_in_turn CHECK (((checker IS NULL) OR (status = ANY (ARRAY['in_review'::text, 'passed'::text])))),
    CONSTRAINT tasks_checked_with_commit CHECK (((commit IS NOT NULL) OR (NOT (status = ANY (ARRAY['in_review'::text, 'passed'::text, 'merged'::text]))))),
    CONSTRAINT tasks_known_origin CHECK ((origin = ANY (ARRAY['work'::text, 'gate'::text, 'budget'::text, 'infrastructure'::text, 'person'::text]))),
    CONSTRAINT tasks_known_status CHECK ((status = ANY (ARRAY['todo'::text, 'in_progress'::text, 'in_review'::text, 'passed'::text, 'merged'::text, 'blocked'::text, 'cancelled'::text]))),
    CONSTRAINT tasks_owned_while_held CHECK (((owner IS NULL) OR (status = ANY (ARRAY['in_progress'::text, 'in_review'::text])))),
    CONSTRAINT tasks_reserved_while_held CHECK (((reserved = 0) OR (status = ANY (ARRAY['in_progress'::text, 'in_review'::text])))),
    CONSTRAINT tasks_withheld_in_review CHECK (((NOT withheld) OR (status = 'in_review'::text)))
);
ALTER TABLE rota.tasks ALTER COLUMN "position" ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME rota.tasks_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE rota.verdicts (
    id bigint NOT NULL,
    project text NOT NULL,
    attempt bigint,
    at timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    gate text NOT NULL,
    ruling text NOT NULL,
    commit text NOT NULL,
    tree text DEFAULT ''::text NOT NULL,
    setup text DEFAULT ''::text NOT NULL,
    commands text[] NOT NULL,
    findings text DEFAULT ''::text NOT NULL,
    CONSTRAINT verdicts_known_ruling CHECK ((ruling = ANY (ARRAY['passed'::text, 'rejected'::text, 'error'::text])))
);
ALTER TABLE rota.verdicts ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME rota.verdicts_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO rota.actors VALUES ('released', 'drain', 'drain', 'on', 0, 'gone', false, NULL, NULL, '{}', 0, NULL, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'monitor', 'monitor', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'dev-main-2', 'agent', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'dev-main-3', 'agent', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-1', 'gatekeeper', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-2', 'gatekeeper', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-3', 'gatekeeper', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'merger', 'merger', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'dev-main', 'agent', 'on', 3, 'alive', false, 3, 'a-node', '{"2026-12-31 05:27:42.862528+00","2026-12-31 05:27:44.514556+00"}', 2, 'ended by a test', NULL, NULL, false);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main-2', 'awaiting_gate', 'in_review', 9, NULL);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main-3', 'working', 'in_progress', 10, NULL);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main', 'awaiting_approval', 'withheld', 11, NULL);
INSERT INTO rota.agents VALUES ('released', 'dev-main', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 0, false, 0);
INSERT INTO rota.agents VALUES ('released', 'dev-main-2', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 0, false, 0);
INSERT INTO rota.agents VALUES ('released', 'dev-main-3', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 0, false, 0);
INSERT INTO rota.alembic_version VALUES ('0001');
INSERT INTO rota.attempts VALUES (1, 'released', 'blocked', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/blocked-f881e9edc7.1.log', '[rota: dev-main, attempt 1, from 86b6aa76fa6b]
', '2026-12-31 05:27:27.671933+00', '2026-12-31 05:27:28.795611+00', 'blocked', 'failed', NULL, false, NULL, '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (2, 'released', 'hinted', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/hinted-05c5e2c143.1.log', '[rota: dev-main, attempt 1, from 86b6aa76fa6b]
', '2026-12-31 05:27:30.84382+00', '2026-12-31 05:27:31.411737+00', 'blocked', 'failed', NULL, false, NULL, '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (3, 'released', 'merged', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/merged-d9df9b8ae8.1.log', '[rota: dev-main, attempt 1, from 86b6aa76fa6b]
[rota: pushed 9aef083f6c3f to rota/task/merged-d9df9b8ae8]
', '2026-12-31 05:27:32.531257+00', '2026-12-31 05:27:33.400748+00', 'submitted', 'passed', NULL, false, '9aef083f6c3f74cf170e9144cc21925589570967', '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (4, 'released', 'passed', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/passed-afe0b287f1.1.log', '[rota: dev-main, attempt 1, from 9aef083f6c3f]
[rota: pushed 91272fc011c3 to rota/task/passed-afe0b287f1]
', '2026-12-31 05:27:36.540254+00', '2026-12-31 05:27:37.394462+00', 'submitted', 'passed', NULL, false, '91272fc011c3d39e7d16f7eb0d09515c240fc6af', '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (5, 'released', 'approved', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/approved-83cbf99a83.1.log', '[rota: dev-main, attempt 1, from 9aef083f6c3f]
[rota: pushed bb05c7182b0f to rota/task/approved-83cbf99a83]
', '2026-12-31 05:27:38.256752+00', '2026-12-31 05:27:39.06696+00', 'submitted', 'passed', NULL, false, 'bb05c7182b0fe2054b8c73e08d233590b4df28ff', '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (6, 'released', 'denied', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/denied-7fc6da2d55.1.log', '[rota: dev-main, attempt 1, from 9aef083f6c3f]
[rota: pushed 2d15f2ce5510 to rota/task/denied-7fc6da2d55]
', '2026-12-31 05:27:39.982716+00', '2026-12-31 05:27:40.800857+00', 'submitted', 'passed', NULL, false, '2d15f2ce5510d6c08b258cfe474ac6c588124deb', '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (7, 'released', 'rejected', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/rejected-313bd543dd.1.log', '[rota: dev-main, attempt 1, from 9aef083f6c3f]
[rota: pushed 8e5f33d20f1c to rota/task/rejected-313bd543dd]
', '2026-12-31 05:27:41.707999+00', '2026-12-31 05:27:42.740705+00', 'submitted', 'excused', NULL, false, '8e5f33d20f1cdcf02ed0a481e56fc25acc23b82d', '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (8, 'released', 'refused', 1, 'dev-main', 2, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/refused-e7400f1bf9.1.log', '[rota: dev-main, attempt 1, from 9aef083f6c3f]
[rota: pushed 321e5ba1cb79 to rota/task/refused-e7400f1bf9]
', '2026-12-31 05:27:43.363039+00', '2026-12-31 05:27:44.393322+00', 'submitted', 'excused', NULL, false, '321e5ba1cb79c9658e974994538152e0c39a06fe', '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (9, 'released', 'in_review', 1, 'dev-main-2', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/in-review-bbf6c08f35.1.log', '[rota: dev-main-2, attempt 1, from 9aef083f6c3f]
[rota: pushed f95cc5bd4d91 to rota/task/in-review-bbf6c08f35]
', '2026-12-31 05:27:44.830563+00', '2026-12-31 05:27:45.659995+00', 'submitted', NULL, NULL, false, 'f95cc5bd4d910dcb46d9cb0497255ee1f139acaa', '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (10, 'released', 'in_progress', 1, 'dev-main-3', 1, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/in-progress-dd99bd7666.1.log', '', '2026-12-31 05:27:46.00436+00', NULL, NULL, NULL, NULL, false, NULL, '', NULL, false, 0);
INSERT INTO rota.attempts VALUES (11, 'released', 'withheld', 1, 'dev-main', 3, false, 'a-node', '<folder>/home/projects/released-a69ce7/logs/withheld-af81882ced.1.log', '[rota: dev-main, attempt 1, from 9aef083f6c3f]
[rota: d5307945558f waits for approval before it is pushed]
', '2026-12-31 05:27:47.291785+00', '2026-12-31 05:27:48.000982+00', 'awaiting_approval', NULL, NULL, false, 'd5307945558f080528756e6d5d3596fe564e5e53', '', NULL, false, 0);
INSERT INTO rota.bundles VALUES ('released', 'withheld', '\x23207632206769742062756e646c650a2d38366236616137366661366235373366613438373765323132366365633966363530336338386531204120706572736f6e277320636f6d6d69740a6435333037393435353538663038303532383735366536643564333539366665353634653565353320726566732f726f74612f36343635373632643664363136393665343033332f73617665640a0a5041434b0000000200000006970f789c9dcd4d0ac2301404e07d4e91a52242fe5f9e887806f102aff9a1c5b69134eaf56d57ee9de50733d36a4a3c7a0c84de591164ee109524dde9a81c08a5a18b0e406434963da9a6b971a49485d7d9059dc1842c412494c684a0242a6b3d5a10e880d1abf5a5f25b69c47731bd8f130df39e9feb0ad7b1041afbb2b40b97b0bea3f10ef841ac61a14cd3d05afaa7cbeeb43cf867687d9fc6c8d8b670dcecf4c32fd55c49bd930f789c9dcb4b0ac2301440d17956f1868a14f2697e22e21ac40dbc24af566c1a49a3ebb71db801eff0c06d95080447a163e4c97121954be865e843b09c4ba152103d46af3d05f6c24a7303678241b4664013b45503f6ce5a92429a48d10f4673159d23c1f0ddc652e15a1ac22ed1a7cbf898f770aa2b5ca612711acbd2ce20ac77c6f74e2b38f035164bce8fd6e89f97dd707942a67aa7c4d8f6779b1c7ff405589a48fea007789c3334303033315108727574f17565f0e2af72f2bd55bb73518bf60d934d655f7d5bcbd7194254e4a616a5a7a6e89554943048f0a895499e78ddcff027273ffebae1957dbfcd74a0aaca334b3232527320ea82ff1c91fafe71764ea3d1dba8ba09acc23ba3b57d0101982b78b40f789c558eb10ec2300c44f77cc5a1aed00f686724d8919843e3e0a86d8262970a51fe9db44c787b67df9d2b5cacf4988332d3e09a7f34a6aa704a335e69ca9853ee11046a7b8ac61c5d5028137c184810e206dd943345854f83a35ce3ca14577bb98a41788f99add29332d80a3ab6f14e6e4dedd23806d5023ee5d5519b0b93d0b6b0d109c649b6c2888715698c4119a522ee7020dc722a7f6159f006759c70d635f727d72dbc1d845a7ccc1724875316e1028032789cfbc2f8815152592124b1385b2137b5283d35c50a893351f63a00c4f70c0c648145789c2bf098e00100040401911c2da1757ddd3c6628fd34105c0ec6f42a89f0ed');
INSERT INTO rota.dependencies VALUES ('released', 'todo', 'in_review');
INSERT INTO rota.dependencies VALUES ('released', 'todo', 'passed');
INSERT INTO rota.events VALUES (1, 'released', '2026-12-31 05:27:26.205691+00', 'fleet.up', 'user', NULL, NULL, '{}');
INSERT INTO rota.events VALUES (2, 'released', '2026-12-31 05:27:26.213008+00', 'dev.added', 'user', NULL, 'dev-main', '{"module": "main"}');
INSERT INTO rota.events VALUES (3, 'released', '2026-12-31 05:27:26.213254+00', 'dev.added', 'user', NULL, 'dev-main-2', '{"module": "main"}');
INSERT INTO rota.events VALUES (4, 'released', '2026-12-31 05:27:26.213343+00', 'dev.added', 'user', NULL, 'dev-main-3', '{"module": "main"}');
INSERT INTO rota.events VALUES (5, 'released', '2026-12-31 05:27:26.400517+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (6, 'released', '2026-12-31 05:27:26.451592+00', 'dev.idle', 'dev-main-2', NULL, 'dev-main-2', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (7, 'released', '2026-12-31 05:27:26.532055+00', 'dev.idle', 'dev-main-3', NULL, 'dev-main-3', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (8, 'released', '2026-12-31 05:27:27.451304+00', 'task.created', 'user', 'blocked', NULL, '{"title": "Task blocked"}');
INSERT INTO rota.events VALUES (9, 'released', '2026-12-31 05:27:27.451964+00', 'task.became_claimable', 'user', 'blocked', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (10, 'released', '2026-12-31 05:27:27.746428+00', 'task.claimed', 'dev-main', 'blocked', 'dev-main', '{}');
INSERT INTO rota.events VALUES (11, 'released', '2026-12-31 05:27:27.751913+00', 'dev.working', 'dev-main', 'blocked', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (12, 'released', '2026-12-31 05:27:28.851238+00', 'task.blocked', 'dev-main', 'blocked', 'dev-main', '{"origin": "work", "reason": "The coder exited with 1."}');
INSERT INTO rota.events VALUES (13, 'released', '2026-12-31 05:27:28.851642+00', 'task.gate_resolved', 'dev-main', 'blocked', 'dev-main', '{"origin": "work", "reason": "The coder exited with 1.", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (14, 'released', '2026-12-31 05:27:30.000049+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 1}');
INSERT INTO rota.events VALUES (15, 'released', '2026-12-31 05:27:30.79165+00', 'task.created', 'user', 'hinted', NULL, '{"title": "Task hinted"}');
INSERT INTO rota.events VALUES (16, 'released', '2026-12-31 05:27:30.792044+00', 'task.became_claimable', 'user', 'hinted', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (17, 'released', '2026-12-31 05:27:30.869075+00', 'task.claimed', 'dev-main', 'hinted', 'dev-main', '{}');
INSERT INTO rota.events VALUES (18, 'released', '2026-12-31 05:27:30.869396+00', 'dev.working', 'dev-main', 'hinted', 'dev-main', '{"consecutive_blocked": 1}');
INSERT INTO rota.events VALUES (19, 'released', '2026-12-31 05:27:31.446809+00', 'task.blocked', 'dev-main', 'hinted', 'dev-main', '{"origin": "work", "reason": "The coder exited with 1."}');
INSERT INTO rota.events VALUES (20, 'released', '2026-12-31 05:27:31.447+00', 'task.gate_resolved', 'dev-main', 'hinted', 'dev-main', '{"origin": "work", "reason": "The coder exited with 1.", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (21, 'released', '2026-12-31 05:27:31.788751+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 2}');
INSERT INTO rota.events VALUES (22, 'released', '2026-12-31 05:27:32.489831+00', 'task.created', 'user', 'merged', NULL, '{"title": "Task merged"}');
INSERT INTO rota.events VALUES (23, 'released', '2026-12-31 05:27:32.490239+00', 'task.became_claimable', 'user', 'merged', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (24, 'released', '2026-12-31 05:27:32.554056+00', 'task.claimed', 'dev-main', 'merged', 'dev-main', '{}');
INSERT INTO rota.events VALUES (25, 'released', '2026-12-31 05:27:32.554278+00', 'dev.working', 'dev-main', 'merged', 'dev-main', '{"consecutive_blocked": 2}');
INSERT INTO rota.events VALUES (26, 'released', '2026-12-31 05:27:33.488105+00', 'task.submitted', 'dev-main', 'merged', 'dev-main', '{"commit": "9aef083f6c3f74cf170e9144cc21925589570967", "pull_request": 1}');
INSERT INTO rota.events VALUES (27, 'released', '2026-12-31 05:27:33.488269+00', 'dev.awaiting_gate', 'dev-main', 'merged', 'dev-main', '{"consecutive_blocked": 2}');
INSERT INTO rota.events VALUES (28, 'released', '2026-12-31 05:27:34.202707+00', 'task.verdict', 'gate-1', 'merged', NULL, '{"gate": "secops", "commit": "9aef083f6c3f74cf170e9144cc21925589570967", "ruling": "passed"}');
INSERT INTO rota.events VALUES (29, 'released', '2026-12-31 05:27:34.206038+00', 'task.verdict', 'gate-1', 'merged', NULL, '{"gate": "qa", "commit": "9aef083f6c3f74cf170e9144cc21925589570967", "ruling": "passed"}');
INSERT INTO rota.events VALUES (30, 'released', '2026-12-31 05:27:34.20633+00', 'task.gate_resolved', 'gate-1', 'merged', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (31, 'released', '2026-12-31 05:27:34.832063+00', 'task.landing', 'merger', 'merged', NULL, '{"tip": "9aef083f6c3f74cf170e9144cc21925589570967", "commit": "9aef083f6c3f74cf170e9144cc21925589570967"}');
INSERT INTO rota.events VALUES (32, 'released', '2026-12-31 05:27:35.097768+00', 'task.merged', 'merger', 'merged', NULL, '{"commit": "9aef083f6c3f74cf170e9144cc21925589570967"}');
INSERT INTO rota.events VALUES (33, 'released', '2026-12-31 05:27:35.167452+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (34, 'released', '2026-12-31 05:27:36.021603+00', 'task.created', 'user', 'cancelled', NULL, '{"title": "Task cancelled"}');
INSERT INTO rota.events VALUES (35, 'released', '2026-12-31 05:27:36.021771+00', 'task.became_claimable', 'user', 'cancelled', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (36, 'released', '2026-12-31 05:27:36.077138+00', 'task.cancelled', 'user', 'cancelled', NULL, '{}');
INSERT INTO rota.events VALUES (37, 'released', '2026-12-31 05:27:36.079234+00', 'task.gate_resolved', 'user', 'cancelled', NULL, '{"outcome": "cancelled"}');
INSERT INTO rota.events VALUES (38, 'released', '2026-12-31 05:27:36.492166+00', 'task.created', 'user', 'passed', NULL, '{"title": "Task passed"}');
INSERT INTO rota.events VALUES (39, 'released', '2026-12-31 05:27:36.492357+00', 'task.became_claimable', 'user', 'passed', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (40, 'released', '2026-12-31 05:27:36.556505+00', 'task.claimed', 'dev-main', 'passed', 'dev-main', '{}');
INSERT INTO rota.events VALUES (41, 'released', '2026-12-31 05:27:36.556775+00', 'dev.working', 'dev-main', 'passed', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (42, 'released', '2026-12-31 05:27:37.491671+00', 'task.submitted', 'dev-main', 'passed', 'dev-main', '{"commit": "91272fc011c3d39e7d16f7eb0d09515c240fc6af", "pull_request": 2}');
INSERT INTO rota.events VALUES (43, 'released', '2026-12-31 05:27:37.491872+00', 'dev.awaiting_gate', 'dev-main', 'passed', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (44, 'released', '2026-12-31 05:27:38.012375+00', 'task.verdict', 'gate-1', 'passed', NULL, '{"gate": "secops", "commit": "91272fc011c3d39e7d16f7eb0d09515c240fc6af", "ruling": "passed"}');
INSERT INTO rota.events VALUES (45, 'released', '2026-12-31 05:27:38.035794+00', 'task.verdict', 'gate-1', 'passed', NULL, '{"gate": "qa", "commit": "91272fc011c3d39e7d16f7eb0d09515c240fc6af", "ruling": "passed"}');
INSERT INTO rota.events VALUES (46, 'released', '2026-12-31 05:27:38.036162+00', 'task.gate_resolved', 'gate-1', 'passed', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (47, 'released', '2026-12-31 05:27:38.036328+00', 'task.approval_wanted', 'gate-1', 'passed', 'dev-main', '{"commit": "91272fc011c3d39e7d16f7eb0d09515c240fc6af", "approval": "merge"}');
INSERT INTO rota.events VALUES (48, 'released', '2026-12-31 05:27:38.10948+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (49, 'released', '2026-12-31 05:27:38.217717+00', 'task.created', 'user', 'approved', NULL, '{"title": "Task approved"}');
INSERT INTO rota.events VALUES (50, 'released', '2026-12-31 05:27:38.219598+00', 'task.became_claimable', 'user', 'approved', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (51, 'released', '2026-12-31 05:27:38.285669+00', 'task.claimed', 'dev-main', 'approved', 'dev-main', '{}');
INSERT INTO rota.events VALUES (52, 'released', '2026-12-31 05:27:38.285843+00', 'dev.working', 'dev-main', 'approved', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (53, 'released', '2026-12-31 05:27:39.121049+00', 'task.submitted', 'dev-main', 'approved', 'dev-main', '{"commit": "bb05c7182b0fe2054b8c73e08d233590b4df28ff", "pull_request": 3}');
INSERT INTO rota.events VALUES (54, 'released', '2026-12-31 05:27:39.121339+00', 'dev.awaiting_gate', 'dev-main', 'approved', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (55, 'released', '2026-12-31 05:27:39.75149+00', 'task.verdict', 'gate-1', 'approved', NULL, '{"gate": "secops", "commit": "bb05c7182b0fe2054b8c73e08d233590b4df28ff", "ruling": "passed"}');
INSERT INTO rota.events VALUES (56, 'released', '2026-12-31 05:27:39.751676+00', 'task.verdict', 'gate-1', 'approved', NULL, '{"gate": "qa", "commit": "bb05c7182b0fe2054b8c73e08d233590b4df28ff", "ruling": "passed"}');
INSERT INTO rota.events VALUES (57, 'released', '2026-12-31 05:27:39.751736+00', 'task.gate_resolved', 'gate-1', 'approved', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (60, 'released', '2026-12-31 05:27:39.924892+00', 'task.created', 'user', 'denied', NULL, '{"title": "Task denied"}');
INSERT INTO rota.events VALUES (58, 'released', '2026-12-31 05:27:39.751765+00', 'task.approval_wanted', 'gate-1', 'approved', 'dev-main', '{"commit": "bb05c7182b0fe2054b8c73e08d233590b4df28ff", "approval": "merge"}');
INSERT INTO rota.events VALUES (66, 'released', '2026-12-31 05:27:41.440522+00', 'task.verdict', 'gate-1', 'denied', NULL, '{"gate": "secops", "commit": "2d15f2ce5510d6c08b258cfe474ac6c588124deb", "ruling": "passed"}');
INSERT INTO rota.events VALUES (67, 'released', '2026-12-31 05:27:41.440715+00', 'task.verdict', 'gate-1', 'denied', NULL, '{"gate": "qa", "commit": "2d15f2ce5510d6c08b258cfe474ac6c588124deb", "ruling": "passed"}');
INSERT INTO rota.events VALUES (68, 'released', '2026-12-31 05:27:41.440755+00', 'task.gate_resolved', 'gate-1', 'denied', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (69, 'released', '2026-12-31 05:27:41.44078+00', 'task.approval_wanted', 'gate-1', 'denied', 'dev-main', '{"commit": "2d15f2ce5510d6c08b258cfe474ac6c588124deb", "approval": "merge"}');
INSERT INTO rota.events VALUES (109, 'released', '2026-12-31 05:27:49.177147+00', 'task.verdict', 'gate-1', 'rejected', NULL, '{"gate": "secops", "commit": "8e5f33d20f1cdcf02ed0a481e56fc25acc23b82d", "ruling": "passed"}');
INSERT INTO rota.events VALUES (110, 'released', '2026-12-31 05:27:49.179035+00', 'task.verdict', 'gate-1', 'rejected', NULL, '{"gate": "qa", "commit": "8e5f33d20f1cdcf02ed0a481e56fc25acc23b82d", "ruling": "rejected"}');
INSERT INTO rota.events VALUES (111, 'released', '2026-12-31 05:27:49.179251+00', 'task.changes_requested', 'gate-1', 'rejected', NULL, '{"findings": "QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.\nIt is broken.", "corrections": 1}');
INSERT INTO rota.events VALUES (112, 'released', '2026-12-31 05:27:49.179299+00', 'task.became_claimable', 'gate-1', 'rejected', NULL, '{"cause": "rejected"}');
INSERT INTO rota.events VALUES (113, 'released', '2026-12-31 05:27:49.90034+00', 'task.verdict', 'gate-1', 'refused', NULL, '{"gate": "secops", "commit": "321e5ba1cb79c9658e974994538152e0c39a06fe", "ruling": "passed"}');
INSERT INTO rota.events VALUES (114, 'released', '2026-12-31 05:27:49.900509+00', 'task.verdict', 'gate-1', 'refused', NULL, '{"gate": "qa", "commit": "321e5ba1cb79c9658e974994538152e0c39a06fe", "ruling": "rejected"}');
INSERT INTO rota.events VALUES (115, 'released', '2026-12-31 05:27:49.900567+00', 'task.changes_requested', 'gate-1', 'refused', NULL, '{"findings": "QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.\nIt is broken.", "corrections": 1}');
INSERT INTO rota.events VALUES (116, 'released', '2026-12-31 05:27:49.900657+00', 'task.became_claimable', 'gate-1', 'refused', NULL, '{"cause": "rejected"}');
INSERT INTO rota.events VALUES (59, 'released', '2026-12-31 05:27:39.822414+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (62, 'released', '2026-12-31 05:27:40.008323+00', 'task.claimed', 'dev-main', 'denied', 'dev-main', '{}');
INSERT INTO rota.events VALUES (63, 'released', '2026-12-31 05:27:40.008506+00', 'dev.working', 'dev-main', 'denied', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (64, 'released', '2026-12-31 05:27:40.874109+00', 'task.submitted', 'dev-main', 'denied', 'dev-main', '{"commit": "2d15f2ce5510d6c08b258cfe474ac6c588124deb", "pull_request": 4}');
INSERT INTO rota.events VALUES (65, 'released', '2026-12-31 05:27:40.874297+00', 'dev.awaiting_gate', 'dev-main', 'denied', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (70, 'released', '2026-12-31 05:27:41.510616+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (77, 'released', '2026-12-31 05:27:41.739991+00', 'task.claimed', 'dev-main', 'rejected', 'dev-main', '{}');
INSERT INTO rota.events VALUES (78, 'released', '2026-12-31 05:27:41.74018+00', 'dev.working', 'dev-main', 'rejected', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (79, 'released', '2026-12-31 05:27:42.819548+00', 'task.submitted', 'dev-main', 'rejected', 'dev-main', '{"commit": "8e5f33d20f1cdcf02ed0a481e56fc25acc23b82d", "pull_request": 5}');
INSERT INTO rota.events VALUES (80, 'released', '2026-12-31 05:27:42.819955+00', 'dev.awaiting_gate', 'dev-main', 'rejected', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (61, 'released', '2026-12-31 05:27:39.925131+00', 'task.became_claimable', 'user', 'denied', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (71, 'released', '2026-12-31 05:27:41.549218+00', 'task.approved', 'user', 'approved', NULL, '{"commit": "bb05c7182b0fe2054b8c73e08d233590b4df28ff", "approval": "merge"}');
INSERT INTO rota.events VALUES (72, 'released', '2026-12-31 05:27:41.570953+00', 'task.denied', 'user', 'denied', NULL, '{"why": "Not this week.", "commit": "2d15f2ce5510d6c08b258cfe474ac6c588124deb", "approval": "merge"}');
INSERT INTO rota.events VALUES (73, 'released', '2026-12-31 05:27:41.571316+00', 'task.blocked', 'user', 'denied', NULL, '{"origin": "person", "reason": "A person denied its merge: Not this week."}');
INSERT INTO rota.events VALUES (74, 'released', '2026-12-31 05:27:41.571404+00', 'task.gate_resolved', 'user', 'denied', NULL, '{"origin": "person", "reason": "A person denied its merge: Not this week.", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (75, 'released', '2026-12-31 05:27:41.638769+00', 'task.created', 'user', 'rejected', NULL, '{"title": "Task rejected"}');
INSERT INTO rota.events VALUES (76, 'released', '2026-12-31 05:27:41.63897+00', 'task.became_claimable', 'user', 'rejected', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (84, 'released', '2026-12-31 05:27:43.179275+00', 'task.created', 'user', 'refused', NULL, '{"title": "Task refused"}');
INSERT INTO rota.events VALUES (85, 'released', '2026-12-31 05:27:43.179429+00', 'task.became_claimable', 'user', 'refused', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (93, 'released', '2026-12-31 05:27:44.773977+00', 'task.created', 'user', 'in_review', NULL, '{"title": "Task in_review"}');
INSERT INTO rota.events VALUES (94, 'released', '2026-12-31 05:27:44.774172+00', 'task.became_claimable', 'user', 'in_review', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (99, 'released', '2026-12-31 05:27:45.88942+00', 'task.created', 'user', 'in_progress', NULL, '{"title": "Task in_progress"}');
INSERT INTO rota.events VALUES (100, 'released', '2026-12-31 05:27:45.889619+00', 'task.became_claimable', 'user', 'in_progress', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (103, 'released', '2026-12-31 05:27:47.096611+00', 'task.created', 'user', 'withheld', NULL, '{"title": "Task withheld"}');
INSERT INTO rota.events VALUES (104, 'released', '2026-12-31 05:27:47.096797+00', 'task.became_claimable', 'user', 'withheld', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (117, 'released', '2026-12-31 05:27:49.974193+00', 'task.created', 'user', 'todo', NULL, '{"title": "Task todo"}');
INSERT INTO rota.events VALUES (118, 'released', '2026-12-31 05:27:50.020877+00', 'task.unblocked', 'user', 'hinted', NULL, '{}');
INSERT INTO rota.events VALUES (119, 'released', '2026-12-31 05:27:50.022023+00', 'task.became_claimable', 'user', 'hinted', NULL, '{"cause": "unblocked"}');
INSERT INTO rota.events VALUES (81, 'released', '2026-12-31 05:27:42.989358+00', 'dev.crashed', 'user', 'rejected', 'dev-main', '{"cause": "ended by a test", "restarts": true}');
INSERT INTO rota.events VALUES (82, 'released', '2026-12-31 05:27:42.994035+00', 'task.released', 'user', 'rejected', 'dev-main', '{"status": "in_review"}');
INSERT INTO rota.events VALUES (83, 'released', '2026-12-31 05:27:43.11094+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (86, 'released', '2026-12-31 05:27:43.411572+00', 'task.claimed', 'dev-main', 'refused', 'dev-main', '{}');
INSERT INTO rota.events VALUES (87, 'released', '2026-12-31 05:27:43.412264+00', 'dev.working', 'dev-main', 'refused', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (88, 'released', '2026-12-31 05:27:44.481448+00', 'task.submitted', 'dev-main', 'refused', 'dev-main', '{"commit": "321e5ba1cb79c9658e974994538152e0c39a06fe", "pull_request": 6}');
INSERT INTO rota.events VALUES (89, 'released', '2026-12-31 05:27:44.481764+00', 'dev.awaiting_gate', 'dev-main', 'refused', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (90, 'released', '2026-12-31 05:27:44.555448+00', 'dev.crashed', 'user', 'refused', 'dev-main', '{"cause": "ended by a test", "restarts": true}');
INSERT INTO rota.events VALUES (91, 'released', '2026-12-31 05:27:44.555615+00', 'task.released', 'user', 'refused', 'dev-main', '{"status": "in_review"}');
INSERT INTO rota.events VALUES (92, 'released', '2026-12-31 05:27:44.65865+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (95, 'released', '2026-12-31 05:27:44.886287+00', 'task.claimed', 'dev-main-2', 'in_review', 'dev-main-2', '{}');
INSERT INTO rota.events VALUES (96, 'released', '2026-12-31 05:27:44.88699+00', 'dev.working', 'dev-main-2', 'in_review', 'dev-main-2', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (97, 'released', '2026-12-31 05:27:45.794336+00', 'task.submitted', 'dev-main-2', 'in_review', 'dev-main-2', '{"commit": "f95cc5bd4d910dcb46d9cb0497255ee1f139acaa", "pull_request": 7}');
INSERT INTO rota.events VALUES (98, 'released', '2026-12-31 05:27:45.794631+00', 'dev.awaiting_gate', 'dev-main-2', 'in_review', 'dev-main-2', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (101, 'released', '2026-12-31 05:27:46.085155+00', 'task.claimed', 'dev-main-3', 'in_progress', 'dev-main-3', '{}');
INSERT INTO rota.events VALUES (102, 'released', '2026-12-31 05:27:46.085773+00', 'dev.working', 'dev-main-3', 'in_progress', 'dev-main-3', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (105, 'released', '2026-12-31 05:27:47.363878+00', 'task.claimed', 'dev-main', 'withheld', 'dev-main', '{}');
INSERT INTO rota.events VALUES (106, 'released', '2026-12-31 05:27:47.364582+00', 'dev.working', 'dev-main', 'withheld', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (107, 'released', '2026-12-31 05:27:48.067789+00', 'task.approval_wanted', 'dev-main', 'withheld', 'dev-main', '{"commit": "d5307945558f080528756e6d5d3596fe564e5e53", "approval": "publish"}');
INSERT INTO rota.events VALUES (108, 'released', '2026-12-31 05:27:48.068054+00', 'dev.awaiting_approval', 'dev-main', 'withheld', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.modules VALUES ('released', 'main');
INSERT INTO rota.outbox VALUES (1, 'released', '2026-12-31 05:27:26.224057+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (2, 'released', '2026-12-31 05:27:27.454076+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (3, 'released', '2026-12-31 05:27:27.45444+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (4, 'released', '2026-12-31 05:27:27.45452+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (5, 'released', '2026-12-31 05:27:28.859544+00', 'task.gate_resolved', 'dev-main', 1, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (6, 'released', '2026-12-31 05:27:30.793321+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (7, 'released', '2026-12-31 05:27:30.793486+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (8, 'released', '2026-12-31 05:27:30.793569+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (9, 'released', '2026-12-31 05:27:31.456292+00', 'task.gate_resolved', 'dev-main', 2, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (10, 'released', '2026-12-31 05:27:32.495561+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (11, 'released', '2026-12-31 05:27:32.495739+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (12, 'released', '2026-12-31 05:27:32.495775+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (13, 'released', '2026-12-31 05:27:33.492907+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (14, 'released', '2026-12-31 05:27:33.493161+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (15, 'released', '2026-12-31 05:27:34.222979+00', 'task.gate_resolved', 'dev-main', 3, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (16, 'released', '2026-12-31 05:27:34.223673+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (17, 'released', '2026-12-31 05:27:36.023726+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (18, 'released', '2026-12-31 05:27:36.024049+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (19, 'released', '2026-12-31 05:27:36.024108+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (20, 'released', '2026-12-31 05:27:36.0836+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (21, 'released', '2026-12-31 05:27:36.361906+00', 'actor.nudge', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (22, 'released', '2026-12-31 05:27:36.362195+00', 'actor.nudge', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (23, 'released', '2026-12-31 05:27:36.362287+00', 'actor.nudge', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (24, 'released', '2026-12-31 05:27:36.362425+00', 'actor.nudge', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (25, 'released', '2026-12-31 05:27:36.362484+00', 'actor.nudge', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (26, 'released', '2026-12-31 05:27:36.362547+00', 'actor.nudge', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (27, 'released', '2026-12-31 05:27:36.362573+00', 'actor.nudge', 'merger', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (28, 'released', '2026-12-31 05:27:36.362597+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (29, 'released', '2026-12-31 05:27:36.499527+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (30, 'released', '2026-12-31 05:27:36.499725+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (31, 'released', '2026-12-31 05:27:36.499794+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (32, 'released', '2026-12-31 05:27:37.497719+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (33, 'released', '2026-12-31 05:27:37.498032+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (34, 'released', '2026-12-31 05:27:38.047661+00', 'task.gate_resolved', 'dev-main', 4, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (35, 'released', '2026-12-31 05:27:38.04804+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (36, 'released', '2026-12-31 05:27:38.223767+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (37, 'released', '2026-12-31 05:27:38.223946+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (38, 'released', '2026-12-31 05:27:38.223994+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (39, 'released', '2026-12-31 05:27:39.126647+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (40, 'released', '2026-12-31 05:27:39.126826+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (41, 'released', '2026-12-31 05:27:39.76201+00', 'task.gate_resolved', 'dev-main', 5, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (42, 'released', '2026-12-31 05:27:39.762295+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (43, 'released', '2026-12-31 05:27:39.927518+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (44, 'released', '2026-12-31 05:27:39.92769+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (45, 'released', '2026-12-31 05:27:39.927739+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (46, 'released', '2026-12-31 05:27:40.875776+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (47, 'released', '2026-12-31 05:27:40.875892+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (48, 'released', '2026-12-31 05:27:41.446973+00', 'task.gate_resolved', 'dev-main', 6, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (49, 'released', '2026-12-31 05:27:41.447311+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (50, 'released', '2026-12-31 05:27:41.550133+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (51, 'released', '2026-12-31 05:27:41.642718+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (52, 'released', '2026-12-31 05:27:41.64286+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (53, 'released', '2026-12-31 05:27:41.642884+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (54, 'released', '2026-12-31 05:27:42.824652+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (55, 'released', '2026-12-31 05:27:42.825421+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (56, 'released', '2026-12-31 05:27:42.998518+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (57, 'released', '2026-12-31 05:27:42.998693+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (58, 'released', '2026-12-31 05:27:42.998741+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (59, 'released', '2026-12-31 05:27:43.183956+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (60, 'released', '2026-12-31 05:27:43.184116+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (61, 'released', '2026-12-31 05:27:43.184148+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (62, 'released', '2026-12-31 05:27:44.48989+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (63, 'released', '2026-12-31 05:27:44.490563+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (64, 'released', '2026-12-31 05:27:44.49152+00', 'review.wanted', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (65, 'released', '2026-12-31 05:27:44.55856+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (66, 'released', '2026-12-31 05:27:44.558701+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (67, 'released', '2026-12-31 05:27:44.558738+00', 'review.wanted', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (68, 'released', '2026-12-31 05:27:44.558768+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (69, 'released', '2026-12-31 05:27:44.782714+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (70, 'released', '2026-12-31 05:27:44.782963+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (71, 'released', '2026-12-31 05:27:44.782987+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (72, 'released', '2026-12-31 05:27:45.79873+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (73, 'released', '2026-12-31 05:27:45.800902+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (74, 'released', '2026-12-31 05:27:45.801035+00', 'review.wanted', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (75, 'released', '2026-12-31 05:27:45.895607+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (76, 'released', '2026-12-31 05:27:45.898645+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (77, 'released', '2026-12-31 05:27:45.899389+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (86, 'released', '2026-12-31 05:27:47.104093+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (87, 'released', '2026-12-31 05:27:47.104204+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (88, 'released', '2026-12-31 05:27:47.104232+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (103, 'released', '2026-12-31 05:27:50.024062+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (104, 'released', '2026-12-31 05:27:50.027748+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (105, 'released', '2026-12-31 05:27:50.027958+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (78, 'released', '2026-12-31 05:27:46.934694+00', 'actor.nudge', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (79, 'released', '2026-12-31 05:27:46.935066+00', 'actor.nudge', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (80, 'released', '2026-12-31 05:27:46.935094+00', 'actor.nudge', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (81, 'released', '2026-12-31 05:27:46.935121+00', 'actor.nudge', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (82, 'released', '2026-12-31 05:27:46.936393+00', 'actor.nudge', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (83, 'released', '2026-12-31 05:27:46.936434+00', 'actor.nudge', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (84, 'released', '2026-12-31 05:27:46.936451+00', 'actor.nudge', 'merger', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (85, 'released', '2026-12-31 05:27:46.936466+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (89, 'released', '2026-12-31 05:27:48.366769+00', 'actor.nudge', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (90, 'released', '2026-12-31 05:27:48.366952+00', 'actor.nudge', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (91, 'released', '2026-12-31 05:27:48.366978+00', 'actor.nudge', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (92, 'released', '2026-12-31 05:27:48.366998+00', 'actor.nudge', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (93, 'released', '2026-12-31 05:27:48.367017+00', 'actor.nudge', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (94, 'released', '2026-12-31 05:27:48.367037+00', 'actor.nudge', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (95, 'released', '2026-12-31 05:27:48.367049+00', 'actor.nudge', 'merger', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (96, 'released', '2026-12-31 05:27:48.367061+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (97, 'released', '2026-12-31 05:27:49.184062+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (98, 'released', '2026-12-31 05:27:49.184899+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (99, 'released', '2026-12-31 05:27:49.184953+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (100, 'released', '2026-12-31 05:27:49.905719+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (101, 'released', '2026-12-31 05:27:49.90587+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (102, 'released', '2026-12-31 05:27:49.905909+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.projects VALUES ('released', 'released-a69ce7', '<folder>/repo', '{"coder": {"env": {}, "args": [], "kind": "command", "model": "", "price": null, "command": "cp \"$ROTA_PROMPT_FILE\" \"$ROTA_TASK_ID.txt\"", "options": {}, "base_url": "", "max_turns": 200, "context_tokens": 0}, "forge": {"kind": "git", "api_url": "", "timeout": 20, "poll_every": 20, "repository": "", "checks_timeout": 3600, "required_checks": []}, "gates": {"qa": {"command": "test ! -e broken || { echo It is broken.; false; }"}, "review": {}, "secops": {"allow": [], "enabled": true}, "concurrency": 0}, "merge": {"into": "rota/integration", "protected": null, "batch_size": 64, "follow_base": true, "rerun_failures": false}, "limits": {"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}, "notify": {}, "prompt": {"file": "", "template": ""}, "modules": {"main": {"qa": null, "coder": null, "agents": 3, "instructions": ""}}, "project": {"base": "main", "name": "released", "repo": "<folder>/repo"}, "sandbox": {"mode": "auto", "hidden": [], "pass_env": [], "readable": [], "writable": [], "qa_network": false}, "approvals": {"merge": "manual", "publish": "auto"}, "workspace": {"keep": [], "setup": ""}, "supervision": {"frozen_after": 60}}', '{}', 'up', '', NULL, false, NULL, 0, 15000000);
INSERT INTO rota.pull_requests VALUES ('released', 'merged', 1, '9aef083f6c3f74cf170e9144cc21925589570967', 'merged');
INSERT INTO rota.pull_requests VALUES ('released', 'passed', 2, '91272fc011c3d39e7d16f7eb0d09515c240fc6af', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'approved', 3, 'bb05c7182b0fe2054b8c73e08d233590b4df28ff', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'denied', 4, '2d15f2ce5510d6c08b258cfe474ac6c588124deb', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'rejected', 5, '8e5f33d20f1cdcf02ed0a481e56fc25acc23b82d', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'refused', 6, '321e5ba1cb79c9658e974994538152e0c39a06fe', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'in_review', 7, 'f95cc5bd4d910dcb46d9cb0497255ee1f139acaa', 'open');
INSERT INTO rota.task_counts VALUES ('released', 'merged', 1, 1);
INSERT INTO rota.task_counts VALUES ('released', 'cancelled', 1, 0);
INSERT INTO rota.task_counts VALUES ('released', 'passed', 2, 2);
INSERT INTO rota.task_counts VALUES ('released', 'in_progress', 1, 0);
INSERT INTO rota.task_counts VALUES ('released', 'in_review', 2, 2);
INSERT INTO rota.task_counts VALUES ('released', 'todo', 4, 3);
INSERT INTO rota.task_counts VALUES ('released', 'blocked', 2, 2);
INSERT INTO rota.tasks VALUES ('released', 'passed', 5, 'Task passed', '', '{}', '', '', 'main', NULL, 0, 'rota/task/passed-afe0b287f1', 'passed', '2026-12-31 05:27:37.981089+00', NULL, NULL, 4, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '91272fc011c3d39e7d16f7eb0d09515c240fc6af', 0, 0, true);
INSERT INTO rota.tasks VALUES ('released', 'blocked', 1, 'Task blocked', '', '{}', '', 'grep -q "A hint" && cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt"', 'main', NULL, 0, 'rota/task/blocked-f881e9edc7', 'blocked', '2026-12-31 05:27:28.826461+00', NULL, NULL, 1, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', 'The coder exited with 1.', 'work', '', '', NULL, 0, 0, true);
INSERT INTO rota.tasks VALUES ('released', 'merged', 3, 'Task merged', '', '{}', '', '', 'main', NULL, 0, 'rota/task/merged-d9df9b8ae8', 'merged', '2026-12-31 05:27:35.047574+00', NULL, NULL, 3, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '9aef083f6c3f74cf170e9144cc21925589570967', 0, 0, true);
INSERT INTO rota.tasks VALUES ('released', 'cancelled', 4, 'Task cancelled', '', '{}', '', '', 'main', NULL, 0, 'rota/task/cancelled-fa47590615', 'cancelled', '2026-12-31 05:27:36.041485+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false);
INSERT INTO rota.tasks VALUES ('released', 'in_review', 10, 'Task in_review', '', '{}', '', '', 'main', NULL, 0, 'rota/task/in-review-bbf6c08f35', 'in_review', '2026-12-31 05:27:45.747354+00', 'dev-main-2', NULL, 9, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', 'f95cc5bd4d910dcb46d9cb0497255ee1f139acaa', 0, 5000000, true);
INSERT INTO rota.tasks VALUES ('released', 'refused', 9, 'Task refused', '', '{}', '', 'touch broken refused.txt', 'main', NULL, 0, 'rota/task/refused-e7400f1bf9', 'todo', '2026-12-31 05:27:49.865676+00', NULL, NULL, 8, true, 1, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, 'QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.
It is broken.', '', '321e5ba1cb79c9658e974994538152e0c39a06fe', 0, 0, true);
INSERT INTO rota.tasks VALUES ('released', 'approved', 6, 'Task approved', '', '{}', '', '', 'main', NULL, 0, 'rota/task/approved-83cbf99a83', 'passed', '2026-12-31 05:27:39.735982+00', NULL, NULL, 5, false, 0, 0, 0, 0, 0, false, 'rota/integration', false, '{}', NULL, NULL, '', '', 'bb05c7182b0fe2054b8c73e08d233590b4df28ff', 0, 0, true);
INSERT INTO rota.tasks VALUES ('released', 'denied', 7, 'Task denied', '', '{}', '', '', 'main', NULL, 0, 'rota/task/denied-7fc6da2d55', 'blocked', '2026-12-31 05:27:41.567523+00', NULL, NULL, 6, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', 'A person denied its merge: Not this week.', 'person', '', '', '2d15f2ce5510d6c08b258cfe474ac6c588124deb', 0, 0, true);
INSERT INTO rota.tasks VALUES ('released', 'in_progress', 11, 'Task in_progress', '', '{}', '', 'grep -q "A hint" && cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt" || sleep 600', 'main', NULL, 0, 'rota/task/in-progress-dd99bd7666', 'in_progress', '2026-12-31 05:27:46.024932+00', 'dev-main-3', NULL, 10, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 5000000, false);
INSERT INTO rota.tasks VALUES ('released', 'todo', 13, 'Task todo', '', '{}', '', '', 'main', NULL, 0, 'rota/task/todo-65abb9fef3', 'todo', '2026-12-31 05:27:49.953006+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false);
INSERT INTO rota.tasks VALUES ('released', 'hinted', 2, 'Task hinted', '', '{}', '', 'grep -q "A hint" && cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt"', 'main', NULL, 0, 'rota/task/hinted-05c5e2c143', 'todo', '2026-12-31 05:27:49.998982+00', NULL, NULL, 2, true, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, 'The coder exited with 1.', 'Try the side door.', NULL, 0, 0, true);
INSERT INTO rota.tasks VALUES ('released', 'withheld', 12, 'Task withheld', '', '{}', '', '', 'main', NULL, 0, 'rota/task/withheld-af81882ced', 'in_review', '2026-12-31 05:27:48.057798+00', 'dev-main', NULL, 11, false, 0, 0, 0, 0, 0, true, NULL, false, '{}', NULL, NULL, '', '', 'd5307945558f080528756e6d5d3596fe564e5e53', 0, 5000000, true);
INSERT INTO rota.tasks VALUES ('released', 'rejected', 8, 'Task rejected', '', '{}', '', 'if [ -e broken ]; then rm broken; cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt"; else touch broken; fi', 'main', NULL, 0, 'rota/task/rejected-313bd543dd', 'todo', '2026-12-31 05:27:49.127668+00', NULL, NULL, 7, true, 1, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, 'QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.
It is broken.', '', '8e5f33d20f1cdcf02ed0a481e56fc25acc23b82d', 0, 0, true);
INSERT INTO rota.verdicts VALUES (1, 'released', 3, '2026-12-31 05:27:34.044036+00', 'secops', 'passed', '9aef083f6c3f74cf170e9144cc21925589570967', '', '', '{}', '');
INSERT INTO rota.verdicts VALUES (2, 'released', 3, '2026-12-31 05:27:34.059026+00', 'qa', 'passed', '9aef083f6c3f74cf170e9144cc21925589570967', '10a15cc0d801238da92b4bb700213db14ac959eb', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '');
INSERT INTO rota.verdicts VALUES (3, 'released', 4, '2026-12-31 05:27:37.962622+00', 'secops', 'passed', '91272fc011c3d39e7d16f7eb0d09515c240fc6af', '', '', '{}', '');
INSERT INTO rota.verdicts VALUES (4, 'released', 4, '2026-12-31 05:27:37.968614+00', 'qa', 'passed', '91272fc011c3d39e7d16f7eb0d09515c240fc6af', '516f86f7fd815efd1bafb977ffc96834453699c1', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '');
INSERT INTO rota.verdicts VALUES (5, 'released', 5, '2026-12-31 05:27:39.724145+00', 'secops', 'passed', 'bb05c7182b0fe2054b8c73e08d233590b4df28ff', '', '', '{}', '');
INSERT INTO rota.verdicts VALUES (6, 'released', 5, '2026-12-31 05:27:39.729068+00', 'qa', 'passed', 'bb05c7182b0fe2054b8c73e08d233590b4df28ff', '552195d79e37b7b1dfa17edae72ab2b65237dfda', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '');
INSERT INTO rota.verdicts VALUES (7, 'released', 6, '2026-12-31 05:27:41.388036+00', 'secops', 'passed', '2d15f2ce5510d6c08b258cfe474ac6c588124deb', '', '', '{}', '');
INSERT INTO rota.verdicts VALUES (8, 'released', 6, '2026-12-31 05:27:41.393981+00', 'qa', 'passed', '2d15f2ce5510d6c08b258cfe474ac6c588124deb', '78bc0e7429d437cf1a1cb9394e17fb82307f1637', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '');
INSERT INTO rota.verdicts VALUES (9, 'released', 7, '2026-12-31 05:27:49.109221+00', 'secops', 'passed', '8e5f33d20f1cdcf02ed0a481e56fc25acc23b82d', '', '', '{}', '');
INSERT INTO rota.verdicts VALUES (10, 'released', 7, '2026-12-31 05:27:49.116204+00', 'qa', 'rejected', '8e5f33d20f1cdcf02ed0a481e56fc25acc23b82d', 'f17e755f8573ad5b30ad86729efc26d17a5e2754', '', '{}', 'QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.
It is broken.');
INSERT INTO rota.verdicts VALUES (11, 'released', 8, '2026-12-31 05:27:49.853867+00', 'secops', 'passed', '321e5ba1cb79c9658e974994538152e0c39a06fe', '', '', '{}', '');
INSERT INTO rota.verdicts VALUES (12, 'released', 8, '2026-12-31 05:27:49.860596+00', 'qa', 'rejected', '321e5ba1cb79c9658e974994538152e0c39a06fe', '6ebdd1a270c58f9197c481da2b63e2e02dc3c380', '', '{}', 'QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.
It is broken.');
SELECT pg_catalog.setval('rota.attempts_id_seq', 11, true);
SELECT pg_catalog.setval('rota.events_id_seq', 119, true);
SELECT pg_catalog.setval('rota.outbox_id_seq', 105, true);
SELECT pg_catalog.setval('rota.tasks_position_seq', 13, true);
SELECT pg_catalog.setval('rota.verdicts_id_seq', 12, true);
ALTER TABLE ONLY rota.actors
    ADD CONSTRAINT actors_pkey PRIMARY KEY (project, name);
ALTER TABLE ONLY rota.agent_states
    ADD CONSTRAINT agent_states_attempt_key UNIQUE (attempt);
ALTER TABLE ONLY rota.agent_states
    ADD CONSTRAINT agent_states_pkey PRIMARY KEY (project, name);
ALTER TABLE ONLY rota.agents
    ADD CONSTRAINT agents_pkey PRIMARY KEY (project, name);
ALTER TABLE ONLY rota.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY rota.attempts
    ADD CONSTRAINT attempts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY rota.bundles
    ADD CONSTRAINT bundles_pkey PRIMARY KEY (project, task);
ALTER TABLE ONLY rota.checkpoints
    ADD CONSTRAINT checkpoints_pkey PRIMARY KEY (project, task);
ALTER TABLE ONLY rota.dependencies
    ADD CONSTRAINT dependencies_pkey PRIMARY KEY (project, task, needs);
ALTER TABLE ONLY rota.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY rota.forge_pulls
    ADD CONSTRAINT forge_pulls_pkey PRIMARY KEY (project, task);
ALTER TABLE ONLY rota.landings
    ADD CONSTRAINT landings_pkey PRIMARY KEY (project);
ALTER TABLE ONLY rota.modules
    ADD CONSTRAINT modules_pkey PRIMARY KEY (project, name);
ALTER TABLE ONLY rota.outbox
    ADD CONSTRAINT outbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY rota.projects
    ADD CONSTRAINT projects_pkey PRIMARY KEY (name);
ALTER TABLE ONLY rota.projects
    ADD CONSTRAINT projects_slug_key UNIQUE (slug);
ALTER TABLE ONLY rota.pull_requests
    ADD CONSTRAINT pull_requests_pkey PRIMARY KEY (project, task);
ALTER TABLE ONLY rota.stories
    ADD CONSTRAINT stories_pkey PRIMARY KEY (project, id);
ALTER TABLE ONLY rota.task_counts
    ADD CONSTRAINT task_counts_pkey PRIMARY KEY (project, status);
ALTER TABLE ONLY rota.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (project, id);
ALTER TABLE ONLY rota.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX attempts_by_task ON rota.attempts USING btree (project, task, number);
CREATE INDEX attempts_in_order ON rota.attempts USING btree (project, id);
CREATE UNIQUE INDEX attempts_one_open_per_task ON rota.attempts USING btree (project, task) WHERE (ended_at IS NULL);
CREATE INDEX attempts_stranded ON rota.attempts USING btree (project) WHERE stranded;
CREATE INDEX dependencies_by_need ON rota.dependencies USING btree (project, needs);
CREATE INDEX events_by_task ON rota.events USING btree (project, task, id);
CREATE INDEX events_in_order ON rota.events USING btree (project, id);
CREATE INDEX outbox_undelivered ON rota.outbox USING btree (project, id) WHERE (done_at IS NULL);
CREATE UNIQUE INDEX pull_requests_by_number ON rota.pull_requests USING btree (project, number);
CREATE INDEX tasks_approved ON rota.tasks USING btree (project) WHERE (approved_for IS NOT NULL);
CREATE UNIQUE INDEX tasks_by_branch ON rota.tasks USING btree (project, branch);
CREATE INDEX tasks_by_status ON rota.tasks USING btree (project, status, status_since, "position");
CREATE INDEX tasks_claim_order ON rota.tasks USING btree (project, module, rework DESC, priority DESC, "position") WHERE (status = 'todo'::text);
CREATE INDEX tasks_conflicted ON rota.tasks USING btree (project, status) WHERE (conflicts > 0);
CREATE INDEX tasks_in_hand ON rota.tasks USING btree (project) WHERE (checker IS NOT NULL);
CREATE INDEX tasks_in_order ON rota.tasks USING btree (project, "position");
CREATE INDEX tasks_withheld ON rota.tasks USING btree (project) WHERE withheld;
CREATE INDEX verdicts_by_attempt ON rota.verdicts USING btree (attempt);
CREATE INDEX verdicts_by_tree ON rota.verdicts USING btree (project, tree);
CREATE TRIGGER events_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON rota.events FOR EACH STATEMENT EXECUTE FUNCTION rota.refuse_change();
CREATE TRIGGER tasks_count_delete AFTER DELETE ON rota.tasks REFERENCING OLD TABLE AS went FOR EACH STATEMENT EXECUTE FUNCTION rota.count_delete();
CREATE TRIGGER tasks_count_insert AFTER INSERT ON rota.tasks REFERENCING NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION rota.count_insert();
CREATE TRIGGER tasks_count_update AFTER UPDATE ON rota.tasks REFERENCING OLD TABLE AS went NEW TABLE AS came FOR EACH STATEMENT EXECUTE FUNCTION rota.count_update();
ALTER TABLE ONLY rota.actors
    ADD CONSTRAINT actors_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.agent_states
    ADD CONSTRAINT agent_states_attempt_fkey FOREIGN KEY (attempt) REFERENCES rota.attempts(id);
ALTER TABLE ONLY rota.agent_states
    ADD CONSTRAINT agent_states_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.agent_states
    ADD CONSTRAINT agent_states_project_name_fkey FOREIGN KEY (project, name) REFERENCES rota.agents(project, name);
ALTER TABLE ONLY rota.agent_states
    ADD CONSTRAINT agent_states_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.agents
    ADD CONSTRAINT agents_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.agents
    ADD CONSTRAINT agents_project_module_fkey FOREIGN KEY (project, module) REFERENCES rota.modules(project, name);
ALTER TABLE ONLY rota.agents
    ADD CONSTRAINT agents_project_name_fkey FOREIGN KEY (project, name) REFERENCES rota.actors(project, name);
ALTER TABLE ONLY rota.attempts
    ADD CONSTRAINT attempts_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.attempts
    ADD CONSTRAINT attempts_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.bundles
    ADD CONSTRAINT bundles_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.bundles
    ADD CONSTRAINT bundles_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.checkpoints
    ADD CONSTRAINT checkpoints_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.checkpoints
    ADD CONSTRAINT checkpoints_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.dependencies
    ADD CONSTRAINT dependencies_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.dependencies
    ADD CONSTRAINT dependencies_project_needs_fkey FOREIGN KEY (project, needs) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.dependencies
    ADD CONSTRAINT dependencies_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.events
    ADD CONSTRAINT events_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.forge_pulls
    ADD CONSTRAINT forge_pulls_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.forge_pulls
    ADD CONSTRAINT forge_pulls_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.landings
    ADD CONSTRAINT landings_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.modules
    ADD CONSTRAINT modules_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.outbox
    ADD CONSTRAINT outbox_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.pull_requests
    ADD CONSTRAINT pull_requests_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.pull_requests
    ADD CONSTRAINT pull_requests_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.stories
    ADD CONSTRAINT stories_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.task_counts
    ADD CONSTRAINT task_counts_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.tasks
    ADD CONSTRAINT tasks_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.tasks
    ADD CONSTRAINT tasks_project_module_fkey FOREIGN KEY (project, module) REFERENCES rota.modules(project, name);
ALTER TABLE ONLY rota.tasks
    ADD CONSTRAINT tasks_project_story_fkey FOREIGN KEY (project, story) REFERENCES rota.stories(project, id);
ALTER TABLE ONLY rota.verdicts
    ADD CONSTRAINT verdicts_attempt_fkey FOREIGN KEY (attempt) REFERENCES rota.attempts(id);
ALTER TABLE ONLY rota.verdicts
    ADD CONSTRAINT verdicts_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
