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
    AS $$ BEGIN
            IF TG_OP = 'DELETE' AND current_setting('rota.forgetting', true) = 'on' THEN
                RETURN NULL;
            END IF;
            RAISE EXCEPTION 'the event log is append-only';
        END $$;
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
    waiting_since timestamp with time zone,
    wait_ended_at timestamp with time zone,
    standby boolean DEFAULT false NOT NULL,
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
    digest text DEFAULT ''::text NOT NULL,
    files jsonb DEFAULT '[]'::jsonb NOT NULL,
    no_coder boolean DEFAULT false NOT NULL,
    coder text DEFAULT ''::text NOT NULL,
    coder_place bigint DEFAULT 0 NOT NULL,
    worked double precision DEFAULT 0 NOT NULL,
    denied text[] DEFAULT '{}'::text[] NOT NULL,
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
CREATE TABLE rota.comments (
    id bigint NOT NULL,
    project text NOT NULL,
    task text NOT NULL,
    line jsonb NOT NULL,
    text text NOT NULL,
    sent boolean DEFAULT false NOT NULL
);
ALTER TABLE rota.comments ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME rota.comments_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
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
CREATE TABLE rota.junit_reports (
    id bigint NOT NULL,
    project text NOT NULL,
    tree text NOT NULL,
    key text NOT NULL,
    report jsonb NOT NULL
);
ALTER TABLE rota.junit_reports ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME rota.junit_reports_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE rota.landings (
    project text NOT NULL,
    target text NOT NULL,
    expected text,
    commit text NOT NULL,
    bundle bytea,
    commits json NOT NULL,
    in_doubt boolean DEFAULT false NOT NULL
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
    target_tip text,
    red_target jsonb,
    first_commit text DEFAULT ''::text NOT NULL,
    reconciled jsonb,
    rebase_wanted boolean DEFAULT false NOT NULL,
    throttles jsonb DEFAULT '{}'::jsonb NOT NULL,
    held_back text[] DEFAULT '{}'::text[] NOT NULL,
    downtimes jsonb DEFAULT '{}'::jsonb NOT NULL,
    planning bigint DEFAULT 0 NOT NULL,
    CONSTRAINT projects_known_mode CHECK ((mode = ANY (ARRAY['up'::text, 'finishing'::text, 'down'::text]))),
    CONSTRAINT projects_money_is_not_negative CHECK (((spent >= 0) AND (reserved >= 0)))
);
CREATE TABLE rota.proofs (
    project text NOT NULL,
    key text NOT NULL,
    checker text,
    result text,
    detail text DEFAULT ''::text NOT NULL,
    CONSTRAINT proofs_known_result CHECK ((result = ANY (ARRAY['can_fail'::text, 'stays_green'::text, 'unknown'::text])))
);
CREATE TABLE rota.pull_requests (
    project text NOT NULL,
    task text NOT NULL,
    number bigint NOT NULL,
    commit text NOT NULL,
    state text NOT NULL,
    CONSTRAINT pull_requests_known_state CHECK ((state = ANY (ARRAY['open'::text, 'merged'::text, 'closed'::text])))
);
CREATE TABLE rota.seals (
    project text NOT NULL,
    task text NOT NULL,
    "check" text NOT NULL,
    paths text[] NOT NULL,
    contents bytea[] NOT NULL,
    sources text[] NOT NULL,
    tried boolean DEFAULT false NOT NULL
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
    paths text[],
    red_on text,
    stale boolean DEFAULT false NOT NULL,
    resume_at text,
    unsaved jsonb,
    refusals jsonb DEFAULT '[]'::jsonb NOT NULL,
    touches text[] DEFAULT '{}'::text[] NOT NULL,
    may_change text[] DEFAULT '{}'::text[] NOT NULL,
    seal text DEFAULT ''::text NOT NULL,
    concern text,
    corrections_made bigint DEFAULT 0 NOT NULL,
    held_in text,
    shipped boolean DEFAULT false NOT NULL,
    gated text,
    landed_at timestamp with time zone,
    reverts text,
    chain bigint DEFAULT 0 NOT NULL,
    qa_runs double precision DEFAULT 0 NOT NULL,
    first_coder bigint DEFAULT 0 NOT NULL,
    asks text,
    answers jsonb DEFAULT '[]'::jsonb NOT NULL,
    proposed_by text,
    CONSTRAINT tasks_approved_while_checked CHECK (((approved_for IS NULL) OR (status = ANY (ARRAY['in_review'::text, 'passed'::text])))),
    CONSTRAINT tasks_asks_while_blocked CHECK (((asks IS NULL) OR (status = 'blocked'::text))),
    CONSTRAINT tasks_blocked_with_reason CHECK ((((status = 'blocked'::text) = (reason IS NOT NULL)) AND ((reason IS NULL) = (origin IS NULL)))),
    CONSTRAINT tasks_checked_in_turn CHECK (((checker IS NULL) OR (status = ANY (ARRAY['in_review'::text, 'passed'::text])))),
    CONSTRAINT tasks_checked_with_commit CHECK (((commit IS NOT NULL) OR (NOT (status = ANY (ARRAY['in_review'::text, 'passed'::text]))))),
    CONSTRAINT tasks_known_asks CHECK ((asks = ANY (ARRAY['answer'::text, 'confirmation'::text]))),
    CONSTRAINT tasks_known_concern CHECK ((concern = ANY (ARRAY['doubt'::text, 'silenced'::text]))),
    CONSTRAINT tasks_known_origin CHECK ((origin = ANY (ARRAY['work'::text, 'gate'::text, 'budget'::text, 'infrastructure'::text, 'person'::text]))),
    CONSTRAINT tasks_known_resume_at CHECK ((resume_at = ANY (ARRAY['publish'::text, 'gates'::text]))),
    CONSTRAINT tasks_known_status CHECK ((status = ANY (ARRAY['todo'::text, 'in_progress'::text, 'in_review'::text, 'passed'::text, 'merged'::text, 'blocked'::text, 'cancelled'::text]))),
    CONSTRAINT tasks_owned_while_held CHECK (((owner IS NULL) OR (status = ANY (ARRAY['in_progress'::text, 'in_review'::text])))),
    CONSTRAINT tasks_red_while_checked CHECK (((red_on IS NULL) OR (status = ANY (ARRAY['in_review'::text, 'passed'::text])))),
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
CREATE TABLE rota.told (
    project text NOT NULL,
    need text NOT NULL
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
    guard jsonb,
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
INSERT INTO rota.actors VALUES ('released', 'drain', 'drain', 'on', 0, 'gone', false, NULL, NULL, '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'monitor', 'monitor', 'on', 1, 'alive', false, 28590, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'dev-main', 'agent', 'on', 1, 'alive', false, 28590, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'dev-main-2', 'agent', 'on', 1, 'alive', false, 28590, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'dev-main-3', 'agent', 'on', 1, 'alive', false, 28590, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-1', 'gatekeeper', 'on', 1, 'alive', false, 28590, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-2', 'gatekeeper', 'on', 1, 'alive', false, 28590, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-3', 'gatekeeper', 'on', 1, 'alive', false, 28590, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'merger', 'merger', 'on', 1, 'alive', false, 28590, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main', 'idle', NULL, NULL, NULL);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main-2', 'awaiting_gate', 'in_review', 4, NULL);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main-3', 'working', 'in_progress', 5, NULL);
INSERT INTO rota.agents VALUES ('released', 'dev-main', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 0, false, 0);
INSERT INTO rota.agents VALUES ('released', 'dev-main-3', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 0, false, 0);
INSERT INTO rota.agents VALUES ('released', 'dev-main-2', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 1, false, 0);
INSERT INTO rota.alembic_version VALUES ('0008');
INSERT INTO rota.attempts VALUES (2, 'released', 'blocked', 1, 'dev-main-2', 1, false, 'a-node', '<folder>/home/projects/released-85a1da/logs/blocked-f881e9edc7.1.log', '[rota: dev-main-2, attempt 1, from 85e8bd4e6382]
', '2026-12-31 03:14:00.302273+00', '2026-12-31 03:14:00.395378+00', 'blocked', 'failed', NULL, false, NULL, '', NULL, false, 0, '', '[]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (1, 'released', 'merged', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-85a1da/logs/merged-d9df9b8ae8.1.log', '[rota: dev-main, attempt 1, from 85e8bd4e6382]
[rota: pushed 9f6160d14b53 to rota/task/merged-d9df9b8ae8]
', '2026-12-31 03:13:59.953516+00', '2026-12-31 03:14:00.248357+00', 'submitted', 'passed', NULL, false, '9f6160d14b530dddcde7e5fad1999161fabad6ce', '', NULL, false, 0, '1f515f73668e2a40582ae703d68ff948', '[{"path": "merged.txt", "added": 1, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (3, 'released', 'passed', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-85a1da/logs/passed-afe0b287f1.1.log', '[rota: dev-main, attempt 1, from 9f6160d14b53]
[rota: pushed 817e7b08766a to rota/task/passed-afe0b287f1]
', '2026-12-31 03:14:00.90403+00', '2026-12-31 03:14:01.024368+00', 'submitted', 'passed', NULL, false, '817e7b08766a36ddf481fb950acd6c503bb01749', '', NULL, false, 0, '5338d397eebd3ae2308ebee2f3f8ec6e', '[{"path": "passed.txt", "added": 1, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (4, 'released', 'in_review', 1, 'dev-main-2', 1, false, 'a-node', '<folder>/home/projects/released-85a1da/logs/in-review-bbf6c08f35.1.log', '[rota: dev-main-2, attempt 1, from 9f6160d14b53]
[rota: pushed 77f340d0f522 to rota/task/in-review-bbf6c08f35]
', '2026-12-31 03:14:01.154445+00', '2026-12-31 03:14:01.287868+00', 'submitted', NULL, NULL, false, '77f340d0f5224d979d9a2552035ce4e540d804d5', '', NULL, false, 0, '77dd183a5fc147d6201113e78d43a96f', '[{"path": "in_review.txt", "added": 1, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (5, 'released', 'in_progress', 1, 'dev-main-3', 1, false, 'a-node', '<folder>/home/projects/released-85a1da/logs/in-progress-dd99bd7666.1.log', '', '2026-12-31 03:14:01.32354+00', NULL, NULL, NULL, NULL, false, NULL, '', NULL, false, 0, '', '[]', false, 'command', 0, 0, '{}');
INSERT INTO rota.dependencies VALUES ('released', 'todo', 'in_review');
INSERT INTO rota.dependencies VALUES ('released', 'todo', 'passed');
INSERT INTO rota.events VALUES (1, 'released', '2026-12-31 03:13:59.724094+00', 'fleet.up', 'user', NULL, NULL, '{}');
INSERT INTO rota.events VALUES (2, 'released', '2026-12-31 03:13:59.724694+00', 'dev.added', 'user', NULL, 'dev-main', '{"module": "main"}');
INSERT INTO rota.events VALUES (3, 'released', '2026-12-31 03:13:59.72483+00', 'dev.added', 'user', NULL, 'dev-main-2', '{"module": "main"}');
INSERT INTO rota.events VALUES (4, 'released', '2026-12-31 03:13:59.724861+00', 'dev.added', 'user', NULL, 'dev-main-3', '{"module": "main"}');
INSERT INTO rota.events VALUES (5, 'released', '2026-12-31 03:13:59.746509+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (6, 'released', '2026-12-31 03:13:59.753189+00', 'dev.idle', 'dev-main-2', NULL, 'dev-main-2', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (7, 'released', '2026-12-31 03:13:59.75888+00', 'dev.idle', 'dev-main-3', NULL, 'dev-main-3', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (8, 'released', '2026-12-31 03:13:59.887374+00', 'task.created', 'user', 'merged', NULL, '{"title": "Task merged"}');
INSERT INTO rota.events VALUES (9, 'released', '2026-12-31 03:13:59.887587+00', 'task.became_claimable', 'user', 'merged', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (10, 'released', '2026-12-31 03:13:59.897882+00', 'task.created', 'user', 'blocked', NULL, '{"title": "Task blocked"}');
INSERT INTO rota.events VALUES (11, 'released', '2026-12-31 03:13:59.898055+00', 'task.became_claimable', 'user', 'blocked', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (12, 'released', '2026-12-31 03:13:59.905901+00', 'task.created', 'user', 'cancelled', NULL, '{"title": "Task cancelled"}');
INSERT INTO rota.events VALUES (13, 'released', '2026-12-31 03:13:59.906074+00', 'task.became_claimable', 'user', 'cancelled', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (14, 'released', '2026-12-31 03:13:59.918492+00', 'task.cancelled', 'user', 'cancelled', NULL, '{}');
INSERT INTO rota.events VALUES (15, 'released', '2026-12-31 03:13:59.918567+00', 'task.gate_resolved', 'user', 'cancelled', NULL, '{"outcome": "cancelled"}');
INSERT INTO rota.events VALUES (16, 'released', '2026-12-31 03:13:59.966408+00', 'task.claimed', 'dev-main', 'merged', 'dev-main', '{}');
INSERT INTO rota.events VALUES (17, 'released', '2026-12-31 03:13:59.966934+00', 'dev.working', 'dev-main', 'merged', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (18, 'released', '2026-12-31 03:14:00.269194+00', 'task.submitted', 'dev-main', 'merged', 'dev-main', '{"commit": "9f6160d14b530dddcde7e5fad1999161fabad6ce", "pull_request": 1}');
INSERT INTO rota.events VALUES (19, 'released', '2026-12-31 03:14:00.269351+00', 'dev.awaiting_gate', 'dev-main', 'merged', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (20, 'released', '2026-12-31 03:14:00.30971+00', 'task.claimed', 'dev-main-2', 'blocked', 'dev-main-2', '{}');
INSERT INTO rota.events VALUES (21, 'released', '2026-12-31 03:14:00.309929+00', 'dev.working', 'dev-main-2', 'blocked', 'dev-main-2', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (22, 'released', '2026-12-31 03:14:00.407957+00', 'task.blocked', 'dev-main-2', 'blocked', 'dev-main-2', '{"origin": "work", "reason": "The coder exited with 1."}');
INSERT INTO rota.events VALUES (23, 'released', '2026-12-31 03:14:00.408047+00', 'task.gate_resolved', 'dev-main-2', 'blocked', 'dev-main-2', '{"origin": "work", "reason": "The coder exited with 1.", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (24, 'released', '2026-12-31 03:14:00.516476+00', 'qa.proved', 'gate-1', NULL, NULL, '{"detail": "no source was found in a language that Rota can spoil", "result": "unknown"}');
INSERT INTO rota.events VALUES (25, 'released', '2026-12-31 03:14:00.622566+00', 'task.verdict', 'gate-1', 'merged', NULL, '{"gate": "secops", "commit": "9f6160d14b530dddcde7e5fad1999161fabad6ce", "ruling": "passed"}');
INSERT INTO rota.events VALUES (26, 'released', '2026-12-31 03:14:00.622849+00', 'task.verdict', 'gate-1', 'merged', NULL, '{"gate": "qa", "commit": "9f6160d14b530dddcde7e5fad1999161fabad6ce", "ruling": "passed"}');
INSERT INTO rota.events VALUES (27, 'released', '2026-12-31 03:14:00.622901+00', 'task.verdict', 'gate-1', 'merged', NULL, '{"gate": "guard", "commit": "9f6160d14b530dddcde7e5fad1999161fabad6ce", "ruling": "passed"}');
INSERT INTO rota.events VALUES (28, 'released', '2026-12-31 03:14:00.622928+00', 'task.gate_resolved', 'gate-1', 'merged', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (29, 'released', '2026-12-31 03:14:00.783749+00', 'task.landing', 'merger', 'merged', NULL, '{"tip": "9f6160d14b530dddcde7e5fad1999161fabad6ce", "commit": "9f6160d14b530dddcde7e5fad1999161fabad6ce"}');
INSERT INTO rota.events VALUES (30, 'released', '2026-12-31 03:14:00.824016+00', 'task.merged', 'merger', 'merged', NULL, '{"commit": "9f6160d14b530dddcde7e5fad1999161fabad6ce"}');
INSERT INTO rota.events VALUES (31, 'released', '2026-12-31 03:14:00.836201+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (32, 'released', '2026-12-31 03:14:00.853258+00', 'dev.idle', 'dev-main-2', NULL, 'dev-main-2', '{"consecutive_blocked": 1}');
INSERT INTO rota.events VALUES (33, 'released', '2026-12-31 03:14:00.897876+00', 'task.created', 'user', 'passed', NULL, '{"title": "Task passed"}');
INSERT INTO rota.events VALUES (34, 'released', '2026-12-31 03:14:00.898013+00', 'task.became_claimable', 'user', 'passed', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (35, 'released', '2026-12-31 03:14:00.908129+00', 'task.claimed', 'dev-main', 'passed', 'dev-main', '{}');
INSERT INTO rota.events VALUES (36, 'released', '2026-12-31 03:14:00.908267+00', 'dev.working', 'dev-main', 'passed', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (37, 'released', '2026-12-31 03:14:01.034047+00', 'task.submitted', 'dev-main', 'passed', 'dev-main', '{"commit": "817e7b08766a36ddf481fb950acd6c503bb01749", "pull_request": 2}');
INSERT INTO rota.events VALUES (38, 'released', '2026-12-31 03:14:01.034145+00', 'dev.awaiting_gate', 'dev-main', 'passed', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (39, 'released', '2026-12-31 03:14:01.118316+00', 'task.verdict', 'gate-1', 'passed', NULL, '{"gate": "secops", "commit": "817e7b08766a36ddf481fb950acd6c503bb01749", "ruling": "passed"}');
INSERT INTO rota.events VALUES (40, 'released', '2026-12-31 03:14:01.118541+00', 'task.verdict', 'gate-1', 'passed', NULL, '{"gate": "qa", "commit": "817e7b08766a36ddf481fb950acd6c503bb01749", "ruling": "passed"}');
INSERT INTO rota.events VALUES (41, 'released', '2026-12-31 03:14:01.118566+00', 'task.verdict', 'gate-1', 'passed', NULL, '{"gate": "guard", "commit": "817e7b08766a36ddf481fb950acd6c503bb01749", "ruling": "passed"}');
INSERT INTO rota.events VALUES (42, 'released', '2026-12-31 03:14:01.118579+00', 'task.gate_resolved', 'gate-1', 'passed', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (43, 'released', '2026-12-31 03:14:01.123997+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (44, 'released', '2026-12-31 03:14:01.144302+00', 'task.created', 'user', 'in_review', NULL, '{"title": "Task in_review"}');
INSERT INTO rota.events VALUES (45, 'released', '2026-12-31 03:14:01.144399+00', 'task.became_claimable', 'user', 'in_review', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (46, 'released', '2026-12-31 03:14:01.157488+00', 'task.claimed', 'dev-main-2', 'in_review', 'dev-main-2', '{}');
INSERT INTO rota.events VALUES (47, 'released', '2026-12-31 03:14:01.157639+00', 'dev.working', 'dev-main-2', 'in_review', 'dev-main-2', '{"consecutive_blocked": 1}');
INSERT INTO rota.events VALUES (48, 'released', '2026-12-31 03:14:01.300459+00', 'task.submitted', 'dev-main-2', 'in_review', 'dev-main-2', '{"commit": "77f340d0f5224d979d9a2552035ce4e540d804d5", "pull_request": 3}');
INSERT INTO rota.events VALUES (49, 'released', '2026-12-31 03:14:01.300524+00', 'dev.awaiting_gate', 'dev-main-2', 'in_review', 'dev-main-2', '{"consecutive_blocked": 1}');
INSERT INTO rota.events VALUES (50, 'released', '2026-12-31 03:14:01.309848+00', 'task.created', 'user', 'in_progress', NULL, '{"title": "Task in_progress"}');
INSERT INTO rota.events VALUES (51, 'released', '2026-12-31 03:14:01.309952+00', 'task.became_claimable', 'user', 'in_progress', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (52, 'released', '2026-12-31 03:14:01.335411+00', 'task.claimed', 'dev-main-3', 'in_progress', 'dev-main-3', '{}');
INSERT INTO rota.events VALUES (53, 'released', '2026-12-31 03:14:01.33561+00', 'dev.working', 'dev-main-3', 'in_progress', 'dev-main-3', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (54, 'released', '2026-12-31 03:14:01.815381+00', 'task.created', 'user', 'todo', NULL, '{"title": "Task todo"}');
INSERT INTO rota.modules VALUES ('released', 'main');
INSERT INTO rota.outbox VALUES (2, 'released', '2026-12-31 03:13:59.725379+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (1, 'released', '2026-12-31 03:13:59.66023+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (3, 'released', '2026-12-31 03:13:59.888379+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (4, 'released', '2026-12-31 03:13:59.888458+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (5, 'released', '2026-12-31 03:13:59.888464+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (6, 'released', '2026-12-31 03:13:59.898524+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (7, 'released', '2026-12-31 03:13:59.89855+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (8, 'released', '2026-12-31 03:13:59.898555+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (9, 'released', '2026-12-31 03:13:59.906483+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (10, 'released', '2026-12-31 03:13:59.906506+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (11, 'released', '2026-12-31 03:13:59.906511+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (12, 'released', '2026-12-31 03:13:59.919044+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 03:13:59.926014+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (13, 'released', '2026-12-31 03:14:00.270069+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, '2026-12-31 03:14:00.274426+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (14, 'released', '2026-12-31 03:14:00.270157+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, '2026-12-31 03:14:00.274426+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (15, 'released', '2026-12-31 03:14:00.408843+00', 'task.gate_resolved', 'dev-main-2', 2, NULL, NULL, '2026-12-31 03:14:00.411473+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (16, 'released', '2026-12-31 03:14:00.623781+00', 'task.gate_resolved', 'dev-main', 1, NULL, NULL, '2026-12-31 03:14:00.626015+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (17, 'released', '2026-12-31 03:14:00.623865+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 03:14:00.626015+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (18, 'released', '2026-12-31 03:14:00.898445+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (19, 'released', '2026-12-31 03:14:00.898471+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (20, 'released', '2026-12-31 03:14:00.898476+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (21, 'released', '2026-12-31 03:14:01.034557+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (22, 'released', '2026-12-31 03:14:01.034582+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (23, 'released', '2026-12-31 03:14:01.118974+00', 'task.gate_resolved', 'dev-main', 3, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (24, 'released', '2026-12-31 03:14:01.118999+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (25, 'released', '2026-12-31 03:14:01.144968+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (26, 'released', '2026-12-31 03:14:01.144997+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (27, 'released', '2026-12-31 03:14:01.145003+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (28, 'released', '2026-12-31 03:14:01.301347+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (29, 'released', '2026-12-31 03:14:01.301374+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (30, 'released', '2026-12-31 03:14:01.310241+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (31, 'released', '2026-12-31 03:14:01.310265+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (32, 'released', '2026-12-31 03:14:01.310271+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.projects VALUES ('released', 'released-85a1da', '<folder>/repo', '{"coder": {"env": {}, "args": [], "kind": "command", "model": "", "price": null, "command": "echo \"$ROTA_ATTEMPT\" > \"$ROTA_TASK_ID.txt\"", "options": {}, "base_url": "", "fallback": [], "max_turns": 200, "context_tokens": 0}, "forge": {"kind": "git", "api_url": "", "timeout": 20, "poll_every": 20, "repository": "", "checks_timeout": 3600, "required_checks": []}, "gates": {"qa": {"command": "test ! -e broken"}, "guard": {"mode": "flag", "tests": [], "report": "", "protected": [], "max_file_size": 5000000}, "review": {}, "secops": {"allow": [], "enabled": true}, "concurrency": 0}, "merge": {"into": "rota/integration", "protected": null, "batch_size": 64, "follow_base": true, "rerun_failures": false}, "commit": {"sign": false, "author": "", "message": "", "signing": {}}, "limits": {"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}, "notify": {}, "prompt": {"file": "", "template": ""}, "modules": {"main": {"qa": null, "cpus": 0, "coder": null, "agents": 3, "instructions": ""}}, "project": {"base": "main", "name": "released", "repo": "<folder>/repo", "folder": "", "follow": "", "checkout": "<folder>/repo", "follow_url": ""}, "sandbox": {"mode": "off", "hidden": [], "pass_env": [], "readable": [], "writable": [], "qa_network": false}, "approvals": {"merge": "auto", "publish": "auto"}, "workspace": {"copy": [], "keep": [], "setup": ""}, "supervision": {"tell_after": 900, "frozen_after": 60, "standby_after": 60}}', '{}', 'up', '', NULL, false, NULL, 0, 10000000, '9f6160d14b530dddcde7e5fad1999161fabad6ce', NULL, '85e8bd4e6382ae7605ca355e0ac3e7c25259a077', '{"base": "85e8bd4e6382ae7605ca355e0ac3e7c25259a077", "target": "9f6160d14b530dddcde7e5fad1999161fabad6ce", "dropped": [], "followed": "85e8bd4e6382ae7605ca355e0ac3e7c25259a077", "rewritten": false, "is_shipped": false}', false, '{}', '{}', '{}', 0);
INSERT INTO rota.proofs VALUES ('released', 'e1d9fb76356493ad', NULL, 'unknown', 'no source was found in a language that Rota can spoil');
INSERT INTO rota.pull_requests VALUES ('released', 'merged', 1, '9f6160d14b530dddcde7e5fad1999161fabad6ce', 'merged');
INSERT INTO rota.pull_requests VALUES ('released', 'passed', 2, '817e7b08766a36ddf481fb950acd6c503bb01749', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'in_review', 3, '77f340d0f5224d979d9a2552035ce4e540d804d5', 'open');
INSERT INTO rota.task_counts VALUES ('released', 'cancelled', 1, 0);
INSERT INTO rota.task_counts VALUES ('released', 'blocked', 1, 1);
INSERT INTO rota.task_counts VALUES ('released', 'merged', 1, 1);
INSERT INTO rota.task_counts VALUES ('released', 'passed', 1, 1);
INSERT INTO rota.task_counts VALUES ('released', 'in_review', 1, 1);
INSERT INTO rota.task_counts VALUES ('released', 'in_progress', 1, 0);
INSERT INTO rota.task_counts VALUES ('released', 'todo', 1, 0);
INSERT INTO rota.tasks VALUES ('released', 'cancelled', 3, 'Task cancelled', '', '{}', '', '', 'main', NULL, 0, 'rota/task/cancelled-fa47590615', 'cancelled', '2026-12-31 03:13:59.913249+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'todo', 7, 'Task todo', '', '{}', '', '', 'main', NULL, 0, 'rota/task/todo-65abb9fef3', 'todo', '2026-12-31 03:14:01.808422+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'blocked', 2, 'Task blocked', '', '{}', '', 'grep -q "A hint" && touch blocked.txt', 'main', NULL, 0, 'rota/task/blocked-f881e9edc7', 'blocked', '2026-12-31 03:14:00.405278+00', NULL, NULL, 2, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', 'The coder exited with 1.', 'work', '', '', NULL, 0, 0, true, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'merged', 1, 'Task merged', '', '{}', '', '', 'main', NULL, 0, 'rota/task/merged-d9df9b8ae8', 'merged', '2026-12-31 03:14:00.814381+00', NULL, NULL, 1, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '9f6160d14b530dddcde7e5fad1999161fabad6ce', 0, 0, true, '{merged.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'in_review', 5, 'Task in_review', '', '{}', '', '', 'main', NULL, 0, 'rota/task/in-review-bbf6c08f35', 'in_review', '2026-12-31 03:14:01.297211+00', 'dev-main-2', NULL, 4, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '77f340d0f5224d979d9a2552035ce4e540d804d5', 0, 5000000, true, '{in_review.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 1, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'passed', 4, 'Task passed', '', '{}', '', '', 'main', NULL, 0, 'rota/task/passed-afe0b287f1', 'passed', '2026-12-31 03:14:01.115986+00', NULL, NULL, 3, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '817e7b08766a36ddf481fb950acd6c503bb01749', 0, 0, true, '{passed.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 1, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'in_progress', 6, 'Task in_progress', '', '{}', '', 'grep -q "A hint" && touch done || sleep 600', 'main', NULL, 0, 'rota/task/in-progress-dd99bd7666', 'in_progress', '2026-12-31 03:14:01.325169+00', 'dev-main-3', NULL, 5, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 5000000, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.verdicts VALUES (1, 'released', 1, '2026-12-31 03:14:00.610317+00', 'secops', 'passed', '9f6160d14b530dddcde7e5fad1999161fabad6ce', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (2, 'released', 1, '2026-12-31 03:14:00.611455+00', 'qa', 'passed', '9f6160d14b530dddcde7e5fad1999161fabad6ce', '2fd17c7180a4703308cd54a0e04d68725e34b241', '', '{"test ! -e broken"}', '', NULL);
INSERT INTO rota.verdicts VALUES (3, 'released', 1, '2026-12-31 03:14:00.614219+00', 'guard', 'passed', '9f6160d14b530dddcde7e5fad1999161fabad6ce', '2fd17c7180a4703308cd54a0e04d68725e34b241', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (4, 'released', 3, '2026-12-31 03:14:01.112205+00', 'secops', 'passed', '817e7b08766a36ddf481fb950acd6c503bb01749', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (5, 'released', 3, '2026-12-31 03:14:01.112714+00', 'qa', 'passed', '817e7b08766a36ddf481fb950acd6c503bb01749', '25242d99ecb5d7faf4562b16c65cb3f300593a1b', '', '{"test ! -e broken"}', '', NULL);
INSERT INTO rota.verdicts VALUES (6, 'released', 3, '2026-12-31 03:14:01.114146+00', 'guard', 'passed', '817e7b08766a36ddf481fb950acd6c503bb01749', '25242d99ecb5d7faf4562b16c65cb3f300593a1b', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
SELECT pg_catalog.setval('rota.attempts_id_seq', 5, true);
SELECT pg_catalog.setval('rota.comments_id_seq', 1, false);
SELECT pg_catalog.setval('rota.events_id_seq', 54, true);
SELECT pg_catalog.setval('rota.junit_reports_id_seq', 1, false);
SELECT pg_catalog.setval('rota.outbox_id_seq', 32, true);
SELECT pg_catalog.setval('rota.tasks_position_seq', 7, true);
SELECT pg_catalog.setval('rota.verdicts_id_seq', 6, true);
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
ALTER TABLE ONLY rota.comments
    ADD CONSTRAINT comments_pkey PRIMARY KEY (id);
ALTER TABLE ONLY rota.dependencies
    ADD CONSTRAINT dependencies_pkey PRIMARY KEY (project, task, needs);
ALTER TABLE ONLY rota.events
    ADD CONSTRAINT events_pkey PRIMARY KEY (id);
ALTER TABLE ONLY rota.forge_pulls
    ADD CONSTRAINT forge_pulls_pkey PRIMARY KEY (project, task);
ALTER TABLE ONLY rota.junit_reports
    ADD CONSTRAINT junit_reports_pkey PRIMARY KEY (id);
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
ALTER TABLE ONLY rota.proofs
    ADD CONSTRAINT proofs_pkey PRIMARY KEY (project, key);
ALTER TABLE ONLY rota.pull_requests
    ADD CONSTRAINT pull_requests_pkey PRIMARY KEY (project, task);
ALTER TABLE ONLY rota.seals
    ADD CONSTRAINT seals_pkey PRIMARY KEY (project, task);
ALTER TABLE ONLY rota.stories
    ADD CONSTRAINT stories_pkey PRIMARY KEY (project, id);
ALTER TABLE ONLY rota.task_counts
    ADD CONSTRAINT task_counts_pkey PRIMARY KEY (project, status);
ALTER TABLE ONLY rota.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (project, id);
ALTER TABLE ONLY rota.told
    ADD CONSTRAINT told_pkey PRIMARY KEY (project, need);
ALTER TABLE ONLY rota.verdicts
    ADD CONSTRAINT verdicts_pkey PRIMARY KEY (id);
CREATE UNIQUE INDEX attempts_by_task ON rota.attempts USING btree (project, task, number);
CREATE INDEX attempts_in_order ON rota.attempts USING btree (project, id);
CREATE UNIQUE INDEX attempts_one_open_per_task ON rota.attempts USING btree (project, task) WHERE (ended_at IS NULL);
CREATE INDEX attempts_stranded ON rota.attempts USING btree (project) WHERE stranded;
CREATE INDEX comments_by_task ON rota.comments USING btree (project, task);
CREATE INDEX dependencies_by_need ON rota.dependencies USING btree (project, needs);
CREATE INDEX events_by_task ON rota.events USING btree (project, task, id);
CREATE INDEX events_in_order ON rota.events USING btree (project, id);
CREATE INDEX junit_reports_by_tree ON rota.junit_reports USING btree (project, tree);
CREATE INDEX outbox_undelivered ON rota.outbox USING btree (project, id) WHERE (done_at IS NULL);
CREATE UNIQUE INDEX pull_requests_by_number ON rota.pull_requests USING btree (project, number);
CREATE INDEX tasks_approved ON rota.tasks USING btree (project) WHERE (approved_for IS NOT NULL);
CREATE UNIQUE INDEX tasks_by_branch ON rota.tasks USING btree (project, branch);
CREATE INDEX tasks_by_status ON rota.tasks USING btree (project, status, status_since, "position");
CREATE INDEX tasks_claim_order ON rota.tasks USING btree (project, module, rework DESC, priority DESC, chain DESC, "position") WHERE (status = 'todo'::text);
CREATE INDEX tasks_conflicted ON rota.tasks USING btree (project, status) WHERE (conflicts > 0);
CREATE INDEX tasks_in_hand ON rota.tasks USING btree (project) WHERE (checker IS NOT NULL);
CREATE INDEX tasks_in_order ON rota.tasks USING btree (project, "position");
CREATE INDEX tasks_of_concern ON rota.tasks USING btree (project, status) WHERE (concern IS NOT NULL);
CREATE INDEX tasks_proposed ON rota.tasks USING btree (project, proposed_by) WHERE (proposed_by IS NOT NULL);
CREATE INDEX tasks_to_do_by_story ON rota.tasks USING btree (project, story, priority) WHERE ((status = 'todo'::text) AND (story IS NOT NULL));
CREATE INDEX tasks_unshipped ON rota.tasks USING btree (project) WHERE ((status = 'merged'::text) AND (NOT shipped) AND (commit IS NOT NULL));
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
ALTER TABLE ONLY rota.comments
    ADD CONSTRAINT comments_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.comments
    ADD CONSTRAINT comments_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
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
ALTER TABLE ONLY rota.junit_reports
    ADD CONSTRAINT junit_reports_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.landings
    ADD CONSTRAINT landings_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.modules
    ADD CONSTRAINT modules_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.outbox
    ADD CONSTRAINT outbox_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.proofs
    ADD CONSTRAINT proofs_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.pull_requests
    ADD CONSTRAINT pull_requests_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.pull_requests
    ADD CONSTRAINT pull_requests_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
ALTER TABLE ONLY rota.seals
    ADD CONSTRAINT seals_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.seals
    ADD CONSTRAINT seals_project_task_fkey FOREIGN KEY (project, task) REFERENCES rota.tasks(project, id);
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
ALTER TABLE ONLY rota.told
    ADD CONSTRAINT told_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
ALTER TABLE ONLY rota.verdicts
    ADD CONSTRAINT verdicts_attempt_fkey FOREIGN KEY (attempt) REFERENCES rota.attempts(id);
ALTER TABLE ONLY rota.verdicts
    ADD CONSTRAINT verdicts_project_fkey FOREIGN KEY (project) REFERENCES rota.projects(name);
