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
INSERT INTO rota.actors VALUES ('released', 'dev-main', 'agent', 'on', 3, 'alive', false, 3, 'a-node', '{"2026-12-31 05:34:48.508543+00","2026-12-31 05:34:50.322253+00"}', 2, 'ended by a test', NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'dev-main-2', 'agent', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'dev-main-3', 'agent', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'drain', 'drain', 'on', 0, 'gone', false, NULL, NULL, '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-1', 'gatekeeper', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-2', 'gatekeeper', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'gate-3', 'gatekeeper', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'merger', 'merger', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.actors VALUES ('released', 'monitor', 'monitor', 'on', 1, 'alive', false, 3, 'a-node', '{}', 0, NULL, NULL, NULL, false, NULL, NULL, false);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main-2', 'awaiting_gate', 'in_review', 17, NULL);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main-3', 'working', 'in_progress', 18, NULL);
INSERT INTO rota.agent_states VALUES ('released', 'dev-main', 'awaiting_approval', 'withheld', 19, NULL);
INSERT INTO rota.agents VALUES ('released', 'dev-main', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 0, false, 0);
INSERT INTO rota.agents VALUES ('released', 'dev-main-2', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 0, false, 0);
INSERT INTO rota.agents VALUES ('released', 'dev-main-3', 'main', false, '{"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}', 0, false, 0);
INSERT INTO rota.alembic_version VALUES ('0008');
INSERT INTO rota.attempts VALUES (1, 'released', 'shipped', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/shipped-34cc8ba02d.1.log', '[rota: dev-main, attempt 1, from f058a2d51a4e]
[rota: pushed 2c2f759dc959 to rota/task/shipped-34cc8ba02d]
', '2026-12-31 05:34:24.514743+00', '2026-12-31 05:34:25.594961+00', 'submitted', 'passed', NULL, false, '2c2f759dc959f913ac52769cc11ce0f23a1eef2e', '', NULL, false, 0, 'c992bb3f1da22078bd2b2881a580fc19', '[{"path": "shipped.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (2, 'released', 'asking', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/asking-dfc35fa797.1.log', '[rota: dev-main, attempt 1, from 2c2f759dc959]
', '2026-12-31 05:34:27.488907+00', '2026-12-31 05:34:27.923519+00', 'question', 'excused', NULL, false, NULL, '', NULL, false, 0, '', '[]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (3, 'released', 'answered', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/answered-1bf9451d9d.1.log', '[rota: dev-main, attempt 1, from 2c2f759dc959]
', '2026-12-31 05:34:28.255069+00', '2026-12-31 05:34:28.731805+00', 'question', 'excused', NULL, false, NULL, '', NULL, false, 0, '', '[]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (4, 'released', 'reverted', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/reverted-9149a2d22d.1.log', '[rota: dev-main, attempt 1, from 2c2f759dc959]
[rota: pushed de406b703146 to rota/task/reverted-9149a2d22d]
', '2026-12-31 05:34:29.003806+00', '2026-12-31 05:34:29.739325+00', 'submitted', 'passed', NULL, false, 'de406b70314646804a39a19ba87e99de475faea7', '', NULL, false, 0, '1b1f75e94f673a751d03ad45d556e65e', '[{"path": "reverted.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (5, 'released', 'revert-reverted', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/revert-reverted-3a862d3180.1.log', '[rota: pushed 32ce856be327 to rota/task/revert-reverted-3a862d3180]
', '2026-12-31 05:34:30.941272+00', '2026-12-31 05:34:31.124873+00', 'submitted', 'passed', NULL, false, '32ce856be327b2d398cd6009e911948cd92c5f32', '', 0, false, 0, '2bfe9729886cb2bc865f74432a797f69', '[{"path": "reverted.txt", "added": 0, "removed": 13}]', true, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (6, 'released', 'to_revert', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/to-revert-d39d2601ba.1.log', '[rota: dev-main, attempt 1, from 32ce856be327]
[rota: pushed 8eafa9c8ffbc to rota/task/to-revert-d39d2601ba]
', '2026-12-31 05:34:32.044197+00', '2026-12-31 05:34:32.83523+00', 'submitted', 'passed', NULL, false, '8eafa9c8ffbc68614f083fb49e442ddc3b42e592', '', NULL, false, 0, '2c9e3eaf0108805c862342ec7afe33d3', '[{"path": "to_revert.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (7, 'released', 'blocked', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/blocked-f881e9edc7.1.log', '[rota: dev-main, attempt 1, from 8eafa9c8ffbc]
', '2026-12-31 05:34:34.060752+00', '2026-12-31 05:34:34.681028+00', 'blocked', 'failed', NULL, false, NULL, '', NULL, false, 0, '', '[]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (8, 'released', 'hinted', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/hinted-05c5e2c143.1.log', '[rota: dev-main, attempt 1, from 8eafa9c8ffbc]
', '2026-12-31 05:34:35.062473+00', '2026-12-31 05:34:35.664551+00', 'blocked', 'failed', NULL, false, NULL, '', NULL, false, 0, '', '[]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (9, 'released', 'merged', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/merged-d9df9b8ae8.1.log', '[rota: dev-main, attempt 1, from 8eafa9c8ffbc]
[rota: pushed 7735545c4bf0 to rota/task/merged-d9df9b8ae8]
', '2026-12-31 05:34:35.968891+00', '2026-12-31 05:34:36.84013+00', 'submitted', 'passed', NULL, false, '7735545c4bf00708fccbc4d721ed2421d7573af6', '', NULL, false, 0, 'e1e0316e78ee59f0d6d7b21b7f16961f', '[{"path": "merged.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (10, 'released', 'passed', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/passed-afe0b287f1.1.log', '[rota: dev-main, attempt 1, from 7735545c4bf0]
[rota: pushed fc081d647da3 to rota/task/passed-afe0b287f1]
', '2026-12-31 05:34:38.522128+00', '2026-12-31 05:34:39.585472+00', 'submitted', 'passed', NULL, false, 'fc081d647da34d7a61bba19986c51f757b294d27', '', NULL, false, 0, '1b4306c3b2aba2f5875844140a335301', '[{"path": "passed.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (11, 'released', 'approved', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/approved-83cbf99a83.1.log', '[rota: dev-main, attempt 1, from 7735545c4bf0]
[rota: pushed d5664c223b30 to rota/task/approved-83cbf99a83]
', '2026-12-31 05:34:40.343093+00', '2026-12-31 05:34:41.353594+00', 'submitted', 'passed', NULL, false, 'd5664c223b30acf19de3b166118d4ebabb857a35', '', NULL, false, 0, '8f36512f869187440317ab358082deca', '[{"path": "approved.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (12, 'released', 'denied', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/denied-7fc6da2d55.1.log', '[rota: dev-main, attempt 1, from 7735545c4bf0]
[rota: pushed 0a0b34db5c3d to rota/task/denied-7fc6da2d55]
', '2026-12-31 05:34:42.054162+00', '2026-12-31 05:34:43.061548+00', 'submitted', 'passed', NULL, false, '0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30', '', NULL, false, 0, '9d1a849ac5767f88a43b7c85f9bda4e2', '[{"path": "denied.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (13, 'released', 'revised', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/revised-fbef29d472.1.log', '[rota: dev-main, attempt 1, from 7735545c4bf0]
[rota: pushed fe4697013c3a to rota/task/revised-fbef29d472]
', '2026-12-31 05:34:43.851502+00', '2026-12-31 05:34:45.034127+00', 'submitted', 'passed', NULL, false, 'fe4697013c3a8477fdf849bd01de58a8f946f394', '', NULL, false, 0, 'a331a604b6fba3f41aa85784f166e55c', '[{"path": "revised.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (14, 'released', 'stubborn', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/stubborn-b4c1880a87.1.log', '[rota: dev-main, attempt 1, from 7735545c4bf0]
[rota: pushed 823ef2e4c1ec to rota/task/stubborn-b4c1880a87]
', '2026-12-31 05:34:45.739418+00', '2026-12-31 05:34:46.714517+00', 'submitted', 'passed', NULL, false, '823ef2e4c1ecf6ec8253e88e8b643b83e7515524', '', NULL, false, 0, 'fd00bea805a6ea457dc89bea5dc3fd84', '[{"path": "stubborn.txt", "added": 0, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (15, 'released', 'rejected', 1, 'dev-main', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/rejected-313bd543dd.1.log', '[rota: dev-main, attempt 1, from 7735545c4bf0]
[rota: pushed 9bcdcdda5889 to rota/task/rejected-313bd543dd]
', '2026-12-31 05:34:47.51147+00', '2026-12-31 05:34:48.414502+00', 'submitted', 'excused', NULL, false, '9bcdcdda588965538727c8b1fd43abb777bb821f', '', NULL, false, 0, '147ac2f25735878c9028840971c5e1e0', '[{"path": "broken", "added": 0, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (16, 'released', 'refused', 1, 'dev-main', 2, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/refused-e7400f1bf9.1.log', '[rota: dev-main, attempt 1, from 7735545c4bf0]
[rota: pushed 3ca6accee56c to rota/task/refused-e7400f1bf9]
', '2026-12-31 05:34:48.948197+00', '2026-12-31 05:34:50.248948+00', 'submitted', 'excused', NULL, false, '3ca6accee56c103ca5dbcc3c16586b341daf2b93', '', NULL, false, 0, '7c768671ec2ef1bba60cc18ac00de171', '[{"path": "broken", "added": 0, "removed": 0}, {"path": "refused.txt", "added": 0, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (17, 'released', 'in_review', 1, 'dev-main-2', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/in-review-bbf6c08f35.1.log', '[rota: dev-main-2, attempt 1, from 7735545c4bf0]
[rota: pushed 6051d632be5f to rota/task/in-review-bbf6c08f35]
', '2026-12-31 05:34:50.686617+00', '2026-12-31 05:34:51.862783+00', 'submitted', NULL, NULL, false, '6051d632be5f9a1aef759ff95823b943125eaf51', '', NULL, false, 0, 'e9aeb2d4517c796d9060f2791fbd0cf9', '[{"path": "in_review.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (19, 'released', 'withheld', 1, 'dev-main', 3, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/withheld-af81882ced.1.log', '[rota: dev-main, attempt 1, from 7735545c4bf0]
[rota: 776f867bc5b2 waits for approval before it is pushed]
', '2026-12-31 05:34:54.224315+00', '2026-12-31 05:34:55.330272+00', 'awaiting_approval', NULL, NULL, false, '776f867bc5b2409304f58a88b9fd33a9acb12bcd', '', NULL, false, 0, 'e2775a4ba2f2dcb1c9033cc93803d382', '[{"path": "withheld.txt", "added": 13, "removed": 0}]', false, 'command', 0, 0, '{}');
INSERT INTO rota.attempts VALUES (18, 'released', 'in_progress', 1, 'dev-main-3', 1, false, 'a-node', '<folder>/home/projects/released-a6058b/logs/in-progress-dd99bd7666.1.log', '[rota: dev-main-3, attempt 1, from 7735545c4bf0]
', '2026-12-31 05:34:52.118259+00', NULL, NULL, NULL, NULL, false, NULL, '', NULL, false, 0, '', '[]', false, 'command', 0, 0, '{}');
INSERT INTO rota.bundles VALUES ('released', 'withheld', '\x23207632206769742062756e646c650a2d32633266373539646339353966393133616335323736396363313163653066323361316565663265205461736b20736869707065640a3737366638363762633562323430393330346635386138386239666433336139616362313262636420726566732f726f74612f36343635373632643664363136393665343033332f73617665640a0a5041434b000000020000000d970f789c9dcc4b0ac2301804e07d4e91a52242de7f22229e41bc401e7f48b16d248d7a7ddb957b67357c30d31b2295092db2648200c77490dc0670c1ae15b20ad1a250961915c9d3379c3b05905a2b1d55c88c01b339c6105502c131092578020dd26743fcab97dae8ad764f7709dfc7c90ff39e9edb0ad7b1463f96baf40be5e0ac715a384d0f6c0d89759a86def19f2db9fbe5413f432f05c744c8f670dcecf4c32f58894a82930f789c9dcb4d0ac2301040e17d4e91a52285367f4d44c4338817984c66acd8369246cf6fbbf002bee507af162219013d3bd496ac0244e668013b6a0d872e11b28e81296a235e5068aed2133084f5e188cebbce70eb354713c8189512ea6814d9a004bceb908bbce60a7297e8d34cf098f7f25456b88c19611cf252cfb2eb8377c1aadec943bb26304fd3a356fae71537589e72a272a724c4f6379b1c7ff40553804b5d990f789c9dcccd0ac2301004e07b9e2247450af9b14956447c06f12edb644bc5b69174edf39bde3c3bb7f960860b914c26da88a08276a49c02d4a1539d4a487df0de448a7deb1da07863a199a5ad145ad79135be33c94288c92905045ac3b11630b1edad11f8e1211779cb8c7297686d267cce7b792e15ae638e380e79e18bd41e8283d678230faa46c43c4d4f66fa672beeb8bc24e747a1950a0bb15d341b9e7ef40b4e484bdf9610789c9d8b5b0ac2301045ffbb8af954a49067272922ae41dcc0341969b16d2446d76f147101debf7b0ea76466082a5c343b8b48acb555166574811cbaa842a001076d140bdfdc28f35a20b211dd80424bd399ce0943da93f4432dd8fb6ad15e88091b7a94316538a542b089fc6c179ad62dec7305c739059ac7742f0790e85de7ad42093b51d784b42c5329fc4fdb9cf8c9b9f470a6fb15f2e770acb886ed9bf55fd8fedc0b3c145089970f789c9dcc4d0ac2301086e17d4e91a5224232313f23229e41bcc0309960b16d248d3dbfba72efb77ce07b7b13d1c5808be2050ed125c39032da20072f0c2eb9123079a6cc4e3da9c9dc353094e831337a2c681db1871890d95a1653c0911529208a5efd5e9bbed64e7a9365dd4f34cc5b7d6a1fb88c9569bcd7a59fb58d98027a08a877e633c5759a86dee59fafbad1f2d04d56695db252dfc2fe6bc71fbe01908e4b03a00c789c3334303033315108727574f17565f0e2af72f2bd55bb73518bf60d934d655f7d5bcbd7194254e4a616a5a7a6e89554943044aef57714b36550553db066afdec362dd53b5f677a1aa8a33320b0aa0caaeee90539cff47e2faf1a2233b7bdc272f9fde725410aaac243fbe28b52cb5a804ac506f4fdda4b2a9c64b377f639c641a27d6f47469b338546179664946466a0ec4c0cebd57e33eee7dc1b323bbf0774e12f38bf9fd093e0058dc4d06b826789c5d52416a233110bceb15157cd88b330f484e815d4820a725b0c7d01ef558c2336aa3ee896336fbf7b4e4842c19d04097d4d555256df0447a80c973e517ae76f3ad0e61b3c1bd9c7096b5e224f580ac303a7009e157cc064b8c29cfacc8a517e35a2b17c32473e43ae04fe2d2dafd54c99ab63825b2468e448a3151d9736caca32c4b36f36292da3a86f09458b96f50898a65d53eb0e048aa3721c03f6307af70cdd855715d787bc35ff098040fd6782ff0708b8966e55bfc0be191e985bb5a7ecd6ab9ec3b8dc2c7343857285bc31dd2869c4195b7588b3bed8087e041f9d26ecee4c34adb5b86f053ca0f43e499cddbf4908f7053b388ba42ba88f69ec59384a7d8fd745a4fed534b65d4b540ca25fd51a2b38b0cb88bd1a585cb317778e2d933e201bf791137d68feb58c9c6f471393bf650f9bf7b18f0307df918a9c9dd31a21446f29fda7cde06a5730b47a58d21ec452264b5366ddbc39aa87a9bdf5a75326ad6f695b9bd0432a41cdbbbb021bc0303b5d6dde3028179789c7bc1f288454a592124b1385b2137b5283d35c50a99b351c1830900da5e0bf3e702821e789c7bc1f28c454e592124b1385ba13cb32423233527c50a95bb51c1830900160e0dc5668375789c3bc0388371c20c0008a60283688406789c3bc058344173a2bf27000ec90316a107789c3334303033315108727574f17565f0e2af72f2bd55bb73518bf60d934d655f7d5bcbd719425414a596a51695a4a6e895549430ac7b37f7ae8bfe79ee7cf7f35ec6aa95b9775fb6c440d5156764161440955ddd21a738ff8fc4f5e3454776f6b84f5e3ebde5a820006ccc2e09e7028359789c7bc1f28c454e592124b1385ba128b52cb5a82435c50a95bb51c183090016c60dd5efa91d11141c01fc4081edc5d82eaab4e22957e0');
INSERT INTO rota.comments VALUES (2, 'released', 'revised', '{"code": "# Task revised", "path": "revised.txt", "side": "new", "commit": "fe4697013c3a8477fdf849bd01de58a8f946f394", "number": 1}', 'A thought for later.', false);
INSERT INTO rota.comments VALUES (1, 'released', 'revised', '{"code": "# Task revised", "path": "revised.txt", "side": "new", "commit": "fe4697013c3a8477fdf849bd01de58a8f946f394", "number": 1}', 'This line is too loud.', true);
INSERT INTO rota.dependencies VALUES ('released', 'todo', 'in_review');
INSERT INTO rota.dependencies VALUES ('released', 'todo', 'passed');
INSERT INTO rota.events VALUES (1, 'released', '2026-12-31 05:34:23.86341+00', 'fleet.up', 'user', NULL, NULL, '{}');
INSERT INTO rota.events VALUES (2, 'released', '2026-12-31 05:34:23.864059+00', 'dev.added', 'user', NULL, 'dev-main', '{"module": "main"}');
INSERT INTO rota.events VALUES (3, 'released', '2026-12-31 05:34:23.864107+00', 'dev.added', 'user', NULL, 'dev-main-2', '{"module": "main"}');
INSERT INTO rota.events VALUES (4, 'released', '2026-12-31 05:34:23.864134+00', 'dev.added', 'user', NULL, 'dev-main-3', '{"module": "main"}');
INSERT INTO rota.events VALUES (5, 'released', '2026-12-31 05:34:23.943434+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (6, 'released', '2026-12-31 05:34:23.969084+00', 'dev.idle', 'dev-main-2', NULL, 'dev-main-2', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (7, 'released', '2026-12-31 05:34:24.006085+00', 'dev.idle', 'dev-main-3', NULL, 'dev-main-3', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (8, 'released', '2026-12-31 05:34:24.382081+00', 'task.created', 'user', 'shipped', NULL, '{"title": "Task shipped"}');
INSERT INTO rota.events VALUES (9, 'released', '2026-12-31 05:34:24.382442+00', 'task.became_claimable', 'user', 'shipped', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (10, 'released', '2026-12-31 05:34:24.55745+00', 'task.claimed', 'dev-main', 'shipped', 'dev-main', '{}');
INSERT INTO rota.events VALUES (11, 'released', '2026-12-31 05:34:24.557775+00', 'dev.working', 'dev-main', 'shipped', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (12, 'released', '2026-12-31 05:34:25.64955+00', 'task.submitted', 'dev-main', 'shipped', 'dev-main', '{"commit": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e", "pull_request": 1}');
INSERT INTO rota.events VALUES (13, 'released', '2026-12-31 05:34:25.64981+00', 'dev.awaiting_gate', 'dev-main', 'shipped', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (14, 'released', '2026-12-31 05:34:26.079529+00', 'qa.proved', 'gate-1', NULL, NULL, '{"detail": "no source was found in a language that Rota can spoil", "result": "unknown"}');
INSERT INTO rota.events VALUES (15, 'released', '2026-12-31 05:34:26.533457+00', 'task.verdict', 'gate-1', 'shipped', NULL, '{"gate": "secops", "commit": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e", "ruling": "passed"}');
INSERT INTO rota.events VALUES (16, 'released', '2026-12-31 05:34:26.533721+00', 'task.verdict', 'gate-1', 'shipped', NULL, '{"gate": "qa", "commit": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e", "ruling": "passed"}');
INSERT INTO rota.events VALUES (17, 'released', '2026-12-31 05:34:26.533802+00', 'task.verdict', 'gate-1', 'shipped', NULL, '{"gate": "guard", "commit": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e", "ruling": "passed"}');
INSERT INTO rota.events VALUES (18, 'released', '2026-12-31 05:34:26.533848+00', 'task.gate_resolved', 'gate-1', 'shipped', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (19, 'released', '2026-12-31 05:34:27.057816+00', 'task.landing', 'merger', 'shipped', NULL, '{"tip": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e", "commit": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e"}');
INSERT INTO rota.events VALUES (20, 'released', '2026-12-31 05:34:27.203969+00', 'task.merged', 'merger', 'shipped', NULL, '{"commit": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e"}');
INSERT INTO rota.events VALUES (21, 'released', '2026-12-31 05:34:27.249069+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (22, 'released', '2026-12-31 05:34:27.452135+00', 'task.created', 'user', 'asking', NULL, '{"title": "Task asking"}');
INSERT INTO rota.events VALUES (23, 'released', '2026-12-31 05:34:27.452931+00', 'task.became_claimable', 'user', 'asking', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (24, 'released', '2026-12-31 05:34:27.496221+00', 'task.claimed', 'dev-main', 'asking', 'dev-main', '{}');
INSERT INTO rota.events VALUES (25, 'released', '2026-12-31 05:34:27.496613+00', 'dev.working', 'dev-main', 'asking', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (26, 'released', '2026-12-31 05:34:27.935915+00', 'task.blocked', 'dev-main', 'asking', 'dev-main', '{"origin": "work", "reason": "The coder asks: Which colour?"}');
INSERT INTO rota.events VALUES (27, 'released', '2026-12-31 05:34:27.935997+00', 'task.gate_resolved', 'dev-main', 'asking', 'dev-main', '{"origin": "work", "reason": "The coder asks: Which colour?", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (28, 'released', '2026-12-31 05:34:28.105701+00', 'task.shipped', 'merger', 'shipped', NULL, '{"commit": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e"}');
INSERT INTO rota.events VALUES (29, 'released', '2026-12-31 05:34:28.168039+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (30, 'released', '2026-12-31 05:34:28.228216+00', 'task.created', 'user', 'answered', NULL, '{"title": "Task answered"}');
INSERT INTO rota.events VALUES (31, 'released', '2026-12-31 05:34:28.228517+00', 'task.became_claimable', 'user', 'answered', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (32, 'released', '2026-12-31 05:34:28.260533+00', 'task.claimed', 'dev-main', 'answered', 'dev-main', '{}');
INSERT INTO rota.events VALUES (33, 'released', '2026-12-31 05:34:28.260645+00', 'dev.working', 'dev-main', 'answered', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (34, 'released', '2026-12-31 05:34:28.764076+00', 'task.blocked', 'dev-main', 'answered', 'dev-main', '{"origin": "work", "reason": "The coder asks: Which colour?"}');
INSERT INTO rota.events VALUES (35, 'released', '2026-12-31 05:34:28.764216+00', 'task.gate_resolved', 'dev-main', 'answered', 'dev-main', '{"origin": "work", "reason": "The coder asks: Which colour?", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (36, 'released', '2026-12-31 05:34:28.893+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (37, 'released', '2026-12-31 05:34:28.962575+00', 'task.created', 'user', 'reverted', NULL, '{"title": "Task reverted"}');
INSERT INTO rota.events VALUES (38, 'released', '2026-12-31 05:34:28.962747+00', 'task.became_claimable', 'user', 'reverted', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (39, 'released', '2026-12-31 05:34:29.014445+00', 'task.claimed', 'dev-main', 'reverted', 'dev-main', '{}');
INSERT INTO rota.events VALUES (40, 'released', '2026-12-31 05:34:29.014681+00', 'dev.working', 'dev-main', 'reverted', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (41, 'released', '2026-12-31 05:34:29.762579+00', 'task.submitted', 'dev-main', 'reverted', 'dev-main', '{"commit": "de406b70314646804a39a19ba87e99de475faea7", "pull_request": 2}');
INSERT INTO rota.events VALUES (42, 'released', '2026-12-31 05:34:29.764294+00', 'dev.awaiting_gate', 'dev-main', 'reverted', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (43, 'released', '2026-12-31 05:34:30.253499+00', 'task.verdict', 'gate-1', 'reverted', NULL, '{"gate": "secops", "commit": "de406b70314646804a39a19ba87e99de475faea7", "ruling": "passed"}');
INSERT INTO rota.events VALUES (44, 'released', '2026-12-31 05:34:30.255407+00', 'task.verdict', 'gate-1', 'reverted', NULL, '{"gate": "qa", "commit": "de406b70314646804a39a19ba87e99de475faea7", "ruling": "passed"}');
INSERT INTO rota.events VALUES (45, 'released', '2026-12-31 05:34:30.255557+00', 'task.verdict', 'gate-1', 'reverted', NULL, '{"gate": "guard", "commit": "de406b70314646804a39a19ba87e99de475faea7", "ruling": "passed"}');
INSERT INTO rota.events VALUES (46, 'released', '2026-12-31 05:34:30.255589+00', 'task.gate_resolved', 'gate-1', 'reverted', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (47, 'released', '2026-12-31 05:34:30.460535+00', 'task.landing', 'merger', 'reverted', NULL, '{"tip": "de406b70314646804a39a19ba87e99de475faea7", "commit": "de406b70314646804a39a19ba87e99de475faea7"}');
INSERT INTO rota.events VALUES (48, 'released', '2026-12-31 05:34:30.538917+00', 'task.merged', 'merger', 'reverted', NULL, '{"commit": "de406b70314646804a39a19ba87e99de475faea7"}');
INSERT INTO rota.events VALUES (49, 'released', '2026-12-31 05:34:30.60179+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (50, 'released', '2026-12-31 05:34:30.907588+00', 'task.created', 'user', 'revert-reverted', NULL, '{"title": "Revert: Task reverted"}');
INSERT INTO rota.events VALUES (51, 'released', '2026-12-31 05:34:30.907755+00', 'task.became_claimable', 'user', 'revert-reverted', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (52, 'released', '2026-12-31 05:34:30.95423+00', 'task.claimed', 'dev-main', 'revert-reverted', 'dev-main', '{}');
INSERT INTO rota.events VALUES (53, 'released', '2026-12-31 05:34:30.95439+00', 'dev.working', 'dev-main', 'revert-reverted', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (54, 'released', '2026-12-31 05:34:31.144728+00', 'task.submitted', 'dev-main', 'revert-reverted', 'dev-main', '{"commit": "32ce856be327b2d398cd6009e911948cd92c5f32", "pull_request": 3}');
INSERT INTO rota.events VALUES (55, 'released', '2026-12-31 05:34:31.144828+00', 'dev.awaiting_gate', 'dev-main', 'revert-reverted', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (65, 'released', '2026-12-31 05:34:31.999402+00', 'task.created', 'user', 'to_revert', NULL, '{"title": "Task to_revert"}');
INSERT INTO rota.events VALUES (56, 'released', '2026-12-31 05:34:31.551471+00', 'task.verdict', 'gate-1', 'revert-reverted', NULL, '{"gate": "secops", "commit": "32ce856be327b2d398cd6009e911948cd92c5f32", "ruling": "passed"}');
INSERT INTO rota.events VALUES (57, 'released', '2026-12-31 05:34:31.552009+00', 'task.verdict', 'gate-1', 'revert-reverted', NULL, '{"gate": "qa", "commit": "32ce856be327b2d398cd6009e911948cd92c5f32", "ruling": "passed"}');
INSERT INTO rota.events VALUES (58, 'released', '2026-12-31 05:34:31.552079+00', 'task.verdict', 'gate-1', 'revert-reverted', NULL, '{"gate": "guard", "commit": "32ce856be327b2d398cd6009e911948cd92c5f32", "ruling": "passed"}');
INSERT INTO rota.events VALUES (59, 'released', '2026-12-31 05:34:31.552128+00', 'task.gate_resolved', 'gate-1', 'revert-reverted', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (71, 'released', '2026-12-31 05:34:33.387734+00', 'task.verdict', 'gate-1', 'to_revert', NULL, '{"gate": "secops", "commit": "8eafa9c8ffbc68614f083fb49e442ddc3b42e592", "ruling": "passed"}');
INSERT INTO rota.events VALUES (72, 'released', '2026-12-31 05:34:33.387926+00', 'task.verdict', 'gate-1', 'to_revert', NULL, '{"gate": "qa", "commit": "8eafa9c8ffbc68614f083fb49e442ddc3b42e592", "ruling": "passed"}');
INSERT INTO rota.events VALUES (73, 'released', '2026-12-31 05:34:33.387979+00', 'task.verdict', 'gate-1', 'to_revert', NULL, '{"gate": "guard", "commit": "8eafa9c8ffbc68614f083fb49e442ddc3b42e592", "ruling": "passed"}');
INSERT INTO rota.events VALUES (74, 'released', '2026-12-31 05:34:33.388016+00', 'task.gate_resolved', 'gate-1', 'to_revert', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (98, 'released', '2026-12-31 05:34:37.496418+00', 'task.verdict', 'gate-1', 'merged', NULL, '{"gate": "secops", "commit": "7735545c4bf00708fccbc4d721ed2421d7573af6", "ruling": "passed"}');
INSERT INTO rota.events VALUES (99, 'released', '2026-12-31 05:34:37.496534+00', 'task.verdict', 'gate-1', 'merged', NULL, '{"gate": "qa", "commit": "7735545c4bf00708fccbc4d721ed2421d7573af6", "ruling": "passed"}');
INSERT INTO rota.events VALUES (100, 'released', '2026-12-31 05:34:37.496555+00', 'task.verdict', 'gate-1', 'merged', NULL, '{"gate": "guard", "commit": "7735545c4bf00708fccbc4d721ed2421d7573af6", "ruling": "passed"}');
INSERT INTO rota.events VALUES (101, 'released', '2026-12-31 05:34:37.496573+00', 'task.gate_resolved', 'gate-1', 'merged', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (115, 'released', '2026-12-31 05:34:40.24555+00', 'task.verdict', 'gate-1', 'passed', NULL, '{"gate": "secops", "commit": "fc081d647da34d7a61bba19986c51f757b294d27", "ruling": "passed"}');
INSERT INTO rota.events VALUES (116, 'released', '2026-12-31 05:34:40.245851+00', 'task.verdict', 'gate-1', 'passed', NULL, '{"gate": "qa", "commit": "fc081d647da34d7a61bba19986c51f757b294d27", "ruling": "passed"}');
INSERT INTO rota.events VALUES (117, 'released', '2026-12-31 05:34:40.245899+00', 'task.verdict', 'gate-1', 'passed', NULL, '{"gate": "guard", "commit": "fc081d647da34d7a61bba19986c51f757b294d27", "ruling": "passed"}');
INSERT INTO rota.events VALUES (118, 'released', '2026-12-31 05:34:40.245928+00', 'task.gate_resolved', 'gate-1', 'passed', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (119, 'released', '2026-12-31 05:34:40.245955+00', 'task.approval_wanted', 'gate-1', 'passed', 'dev-main', '{"commit": "fc081d647da34d7a61bba19986c51f757b294d27", "approval": "merge"}');
INSERT INTO rota.events VALUES (127, 'released', '2026-12-31 05:34:41.941773+00', 'task.verdict', 'gate-1', 'approved', NULL, '{"gate": "secops", "commit": "d5664c223b30acf19de3b166118d4ebabb857a35", "ruling": "passed"}');
INSERT INTO rota.events VALUES (128, 'released', '2026-12-31 05:34:41.942066+00', 'task.verdict', 'gate-1', 'approved', NULL, '{"gate": "qa", "commit": "d5664c223b30acf19de3b166118d4ebabb857a35", "ruling": "passed"}');
INSERT INTO rota.events VALUES (129, 'released', '2026-12-31 05:34:41.942124+00', 'task.verdict', 'gate-1', 'approved', NULL, '{"gate": "guard", "commit": "d5664c223b30acf19de3b166118d4ebabb857a35", "ruling": "passed"}');
INSERT INTO rota.events VALUES (130, 'released', '2026-12-31 05:34:41.942148+00', 'task.gate_resolved', 'gate-1', 'approved', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (131, 'released', '2026-12-31 05:34:41.942172+00', 'task.approval_wanted', 'gate-1', 'approved', 'dev-main', '{"commit": "d5664c223b30acf19de3b166118d4ebabb857a35", "approval": "merge"}');
INSERT INTO rota.events VALUES (139, 'released', '2026-12-31 05:34:43.756944+00', 'task.verdict', 'gate-1', 'denied', NULL, '{"gate": "secops", "commit": "0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30", "ruling": "passed"}');
INSERT INTO rota.events VALUES (140, 'released', '2026-12-31 05:34:43.757482+00', 'task.verdict', 'gate-1', 'denied', NULL, '{"gate": "qa", "commit": "0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30", "ruling": "passed"}');
INSERT INTO rota.events VALUES (141, 'released', '2026-12-31 05:34:43.757564+00', 'task.verdict', 'gate-1', 'denied', NULL, '{"gate": "guard", "commit": "0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30", "ruling": "passed"}');
INSERT INTO rota.events VALUES (142, 'released', '2026-12-31 05:34:43.757593+00', 'task.gate_resolved', 'gate-1', 'denied', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (143, 'released', '2026-12-31 05:34:43.757617+00', 'task.approval_wanted', 'gate-1', 'denied', 'dev-main', '{"commit": "0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30", "approval": "merge"}');
INSERT INTO rota.events VALUES (151, 'released', '2026-12-31 05:34:45.588481+00', 'task.verdict', 'gate-1', 'revised', NULL, '{"gate": "secops", "commit": "fe4697013c3a8477fdf849bd01de58a8f946f394", "ruling": "passed"}');
INSERT INTO rota.events VALUES (152, 'released', '2026-12-31 05:34:45.588685+00', 'task.verdict', 'gate-1', 'revised', NULL, '{"gate": "qa", "commit": "fe4697013c3a8477fdf849bd01de58a8f946f394", "ruling": "passed"}');
INSERT INTO rota.events VALUES (153, 'released', '2026-12-31 05:34:45.588726+00', 'task.verdict', 'gate-1', 'revised', NULL, '{"gate": "guard", "commit": "fe4697013c3a8477fdf849bd01de58a8f946f394", "ruling": "passed"}');
INSERT INTO rota.events VALUES (154, 'released', '2026-12-31 05:34:45.588755+00', 'task.gate_resolved', 'gate-1', 'revised', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (155, 'released', '2026-12-31 05:34:45.588782+00', 'task.approval_wanted', 'gate-1', 'revised', 'dev-main', '{"commit": "fe4697013c3a8477fdf849bd01de58a8f946f394", "approval": "merge"}');
INSERT INTO rota.events VALUES (163, 'released', '2026-12-31 05:34:47.32424+00', 'task.verdict', 'gate-1', 'stubborn', NULL, '{"gate": "secops", "commit": "823ef2e4c1ecf6ec8253e88e8b643b83e7515524", "ruling": "passed"}');
INSERT INTO rota.events VALUES (164, 'released', '2026-12-31 05:34:47.325399+00', 'task.verdict', 'gate-1', 'stubborn', NULL, '{"gate": "qa", "commit": "823ef2e4c1ecf6ec8253e88e8b643b83e7515524", "ruling": "passed"}');
INSERT INTO rota.events VALUES (165, 'released', '2026-12-31 05:34:47.325878+00', 'task.verdict', 'gate-1', 'stubborn', NULL, '{"gate": "guard", "commit": "823ef2e4c1ecf6ec8253e88e8b643b83e7515524", "ruling": "passed"}');
INSERT INTO rota.events VALUES (166, 'released', '2026-12-31 05:34:47.325996+00', 'task.gate_resolved', 'gate-1', 'stubborn', 'dev-main', '{"outcome": "passed"}');
INSERT INTO rota.events VALUES (167, 'released', '2026-12-31 05:34:47.326023+00', 'task.approval_wanted', 'gate-1', 'stubborn', 'dev-main', '{"commit": "823ef2e4c1ecf6ec8253e88e8b643b83e7515524", "approval": "merge"}');
INSERT INTO rota.events VALUES (207, 'released', '2026-12-31 05:34:56.524637+00', 'task.verdict', 'gate-1', 'rejected', NULL, '{"gate": "secops", "commit": "9bcdcdda588965538727c8b1fd43abb777bb821f", "ruling": "passed"}');
INSERT INTO rota.events VALUES (208, 'released', '2026-12-31 05:34:56.525382+00', 'task.verdict', 'gate-1', 'rejected', NULL, '{"gate": "qa", "commit": "9bcdcdda588965538727c8b1fd43abb777bb821f", "ruling": "rejected"}');
INSERT INTO rota.events VALUES (209, 'released', '2026-12-31 05:34:56.52548+00', 'task.changes_requested', 'gate-1', 'rejected', NULL, '{"findings": "QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.\nIt is broken.", "corrections": 1}');
INSERT INTO rota.events VALUES (210, 'released', '2026-12-31 05:34:56.52551+00', 'task.became_claimable', 'gate-1', 'rejected', NULL, '{"cause": "rejected"}');
INSERT INTO rota.events VALUES (211, 'released', '2026-12-31 05:34:57.31557+00', 'task.verdict', 'gate-1', 'refused', NULL, '{"gate": "secops", "commit": "3ca6accee56c103ca5dbcc3c16586b341daf2b93", "ruling": "passed"}');
INSERT INTO rota.events VALUES (212, 'released', '2026-12-31 05:34:57.315798+00', 'task.verdict', 'gate-1', 'refused', NULL, '{"gate": "qa", "commit": "3ca6accee56c103ca5dbcc3c16586b341daf2b93", "ruling": "rejected"}');
INSERT INTO rota.events VALUES (213, 'released', '2026-12-31 05:34:57.315847+00', 'task.changes_requested', 'gate-1', 'refused', NULL, '{"findings": "QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.\nIt is broken.", "corrections": 1}');
INSERT INTO rota.events VALUES (214, 'released', '2026-12-31 05:34:57.315873+00', 'task.became_claimable', 'gate-1', 'refused', NULL, '{"cause": "rejected"}');
INSERT INTO rota.events VALUES (60, 'released', '2026-12-31 05:34:31.731568+00', 'task.landing', 'merger', 'revert-reverted', NULL, '{"tip": "32ce856be327b2d398cd6009e911948cd92c5f32", "commit": "32ce856be327b2d398cd6009e911948cd92c5f32"}');
INSERT INTO rota.events VALUES (61, 'released', '2026-12-31 05:34:31.801205+00', 'task.merged', 'merger', 'revert-reverted', NULL, '{"commit": "32ce856be327b2d398cd6009e911948cd92c5f32"}');
INSERT INTO rota.events VALUES (62, 'released', '2026-12-31 05:34:31.801303+00', 'task.cancelled', 'merger', 'reverted', NULL, '{"reverted_by": "revert-reverted"}');
INSERT INTO rota.events VALUES (63, 'released', '2026-12-31 05:34:31.801329+00', 'task.gate_resolved', 'merger', 'reverted', NULL, '{"outcome": "cancelled"}');
INSERT INTO rota.events VALUES (75, 'released', '2026-12-31 05:34:33.594155+00', 'task.landing', 'merger', 'to_revert', NULL, '{"tip": "8eafa9c8ffbc68614f083fb49e442ddc3b42e592", "commit": "8eafa9c8ffbc68614f083fb49e442ddc3b42e592"}');
INSERT INTO rota.events VALUES (76, 'released', '2026-12-31 05:34:33.748172+00', 'task.merged', 'merger', 'to_revert', NULL, '{"commit": "8eafa9c8ffbc68614f083fb49e442ddc3b42e592"}');
INSERT INTO rota.events VALUES (102, 'released', '2026-12-31 05:34:37.790662+00', 'task.landing', 'merger', 'merged', NULL, '{"tip": "7735545c4bf00708fccbc4d721ed2421d7573af6", "commit": "7735545c4bf00708fccbc4d721ed2421d7573af6"}');
INSERT INTO rota.events VALUES (103, 'released', '2026-12-31 05:34:37.91714+00', 'task.merged', 'merger', 'merged', NULL, '{"commit": "7735545c4bf00708fccbc4d721ed2421d7573af6"}');
INSERT INTO rota.events VALUES (64, 'released', '2026-12-31 05:34:31.817825+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (67, 'released', '2026-12-31 05:34:32.058311+00', 'task.claimed', 'dev-main', 'to_revert', 'dev-main', '{}');
INSERT INTO rota.events VALUES (68, 'released', '2026-12-31 05:34:32.058442+00', 'dev.working', 'dev-main', 'to_revert', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (69, 'released', '2026-12-31 05:34:32.875873+00', 'task.submitted', 'dev-main', 'to_revert', 'dev-main', '{"commit": "8eafa9c8ffbc68614f083fb49e442ddc3b42e592", "pull_request": 4}');
INSERT INTO rota.events VALUES (70, 'released', '2026-12-31 05:34:32.875972+00', 'dev.awaiting_gate', 'dev-main', 'to_revert', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (77, 'released', '2026-12-31 05:34:33.799292+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (80, 'released', '2026-12-31 05:34:34.072242+00', 'task.claimed', 'dev-main', 'blocked', 'dev-main', '{}');
INSERT INTO rota.events VALUES (81, 'released', '2026-12-31 05:34:34.072413+00', 'dev.working', 'dev-main', 'blocked', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (82, 'released', '2026-12-31 05:34:34.698+00', 'task.blocked', 'dev-main', 'blocked', 'dev-main', '{"origin": "work", "reason": "The coder exited with 1."}');
INSERT INTO rota.events VALUES (83, 'released', '2026-12-31 05:34:34.699584+00', 'task.gate_resolved', 'dev-main', 'blocked', 'dev-main', '{"origin": "work", "reason": "The coder exited with 1.", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (84, 'released', '2026-12-31 05:34:34.907038+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 1}');
INSERT INTO rota.events VALUES (87, 'released', '2026-12-31 05:34:35.074258+00', 'task.claimed', 'dev-main', 'hinted', 'dev-main', '{}');
INSERT INTO rota.events VALUES (88, 'released', '2026-12-31 05:34:35.074615+00', 'dev.working', 'dev-main', 'hinted', 'dev-main', '{"consecutive_blocked": 1}');
INSERT INTO rota.events VALUES (89, 'released', '2026-12-31 05:34:35.680784+00', 'task.blocked', 'dev-main', 'hinted', 'dev-main', '{"origin": "work", "reason": "The coder exited with 1."}');
INSERT INTO rota.events VALUES (90, 'released', '2026-12-31 05:34:35.682607+00', 'task.gate_resolved', 'dev-main', 'hinted', 'dev-main', '{"origin": "work", "reason": "The coder exited with 1.", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (91, 'released', '2026-12-31 05:34:35.82076+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 2}');
INSERT INTO rota.events VALUES (94, 'released', '2026-12-31 05:34:35.980594+00', 'task.claimed', 'dev-main', 'merged', 'dev-main', '{}');
INSERT INTO rota.events VALUES (95, 'released', '2026-12-31 05:34:35.980769+00', 'dev.working', 'dev-main', 'merged', 'dev-main', '{"consecutive_blocked": 2}');
INSERT INTO rota.events VALUES (96, 'released', '2026-12-31 05:34:36.893188+00', 'task.submitted', 'dev-main', 'merged', 'dev-main', '{"commit": "7735545c4bf00708fccbc4d721ed2421d7573af6", "pull_request": 5}');
INSERT INTO rota.events VALUES (97, 'released', '2026-12-31 05:34:36.893433+00', 'dev.awaiting_gate', 'dev-main', 'merged', 'dev-main', '{"consecutive_blocked": 2}');
INSERT INTO rota.events VALUES (104, 'released', '2026-12-31 05:34:37.945175+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (111, 'released', '2026-12-31 05:34:38.538757+00', 'task.claimed', 'dev-main', 'passed', 'dev-main', '{}');
INSERT INTO rota.events VALUES (112, 'released', '2026-12-31 05:34:38.538884+00', 'dev.working', 'dev-main', 'passed', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (113, 'released', '2026-12-31 05:34:39.649813+00', 'task.submitted', 'dev-main', 'passed', 'dev-main', '{"commit": "fc081d647da34d7a61bba19986c51f757b294d27", "pull_request": 6}');
INSERT INTO rota.events VALUES (114, 'released', '2026-12-31 05:34:39.650912+00', 'dev.awaiting_gate', 'dev-main', 'passed', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (120, 'released', '2026-12-31 05:34:40.273402+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (123, 'released', '2026-12-31 05:34:40.351697+00', 'task.claimed', 'dev-main', 'approved', 'dev-main', '{}');
INSERT INTO rota.events VALUES (124, 'released', '2026-12-31 05:34:40.351809+00', 'dev.working', 'dev-main', 'approved', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (125, 'released', '2026-12-31 05:34:41.40094+00', 'task.submitted', 'dev-main', 'approved', 'dev-main', '{"commit": "d5664c223b30acf19de3b166118d4ebabb857a35", "pull_request": 7}');
INSERT INTO rota.events VALUES (126, 'released', '2026-12-31 05:34:41.401142+00', 'dev.awaiting_gate', 'dev-main', 'approved', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (132, 'released', '2026-12-31 05:34:41.981429+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (135, 'released', '2026-12-31 05:34:42.065814+00', 'task.claimed', 'dev-main', 'denied', 'dev-main', '{}');
INSERT INTO rota.events VALUES (136, 'released', '2026-12-31 05:34:42.066924+00', 'dev.working', 'dev-main', 'denied', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (137, 'released', '2026-12-31 05:34:43.091052+00', 'task.submitted', 'dev-main', 'denied', 'dev-main', '{"commit": "0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30", "pull_request": 8}');
INSERT INTO rota.events VALUES (138, 'released', '2026-12-31 05:34:43.091427+00', 'dev.awaiting_gate', 'dev-main', 'denied', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (144, 'released', '2026-12-31 05:34:43.779686+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (147, 'released', '2026-12-31 05:34:43.863748+00', 'task.claimed', 'dev-main', 'revised', 'dev-main', '{}');
INSERT INTO rota.events VALUES (148, 'released', '2026-12-31 05:34:43.863992+00', 'dev.working', 'dev-main', 'revised', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (149, 'released', '2026-12-31 05:34:45.07439+00', 'task.submitted', 'dev-main', 'revised', 'dev-main', '{"commit": "fe4697013c3a8477fdf849bd01de58a8f946f394", "pull_request": 9}');
INSERT INTO rota.events VALUES (150, 'released', '2026-12-31 05:34:45.076629+00', 'dev.awaiting_gate', 'dev-main', 'revised', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (156, 'released', '2026-12-31 05:34:45.634032+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (159, 'released', '2026-12-31 05:34:45.755403+00', 'task.claimed', 'dev-main', 'stubborn', 'dev-main', '{}');
INSERT INTO rota.events VALUES (160, 'released', '2026-12-31 05:34:45.755561+00', 'dev.working', 'dev-main', 'stubborn', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (161, 'released', '2026-12-31 05:34:46.75746+00', 'task.submitted', 'dev-main', 'stubborn', 'dev-main', '{"commit": "823ef2e4c1ecf6ec8253e88e8b643b83e7515524", "pull_request": 10}');
INSERT INTO rota.events VALUES (162, 'released', '2026-12-31 05:34:46.763591+00', 'dev.awaiting_gate', 'dev-main', 'stubborn', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (168, 'released', '2026-12-31 05:34:47.364102+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (175, 'released', '2026-12-31 05:34:47.521488+00', 'task.claimed', 'dev-main', 'rejected', 'dev-main', '{}');
INSERT INTO rota.events VALUES (176, 'released', '2026-12-31 05:34:47.521887+00', 'dev.working', 'dev-main', 'rejected', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (177, 'released', '2026-12-31 05:34:48.476855+00', 'task.submitted', 'dev-main', 'rejected', 'dev-main', '{"commit": "9bcdcdda588965538727c8b1fd43abb777bb821f", "pull_request": 11}');
INSERT INTO rota.events VALUES (178, 'released', '2026-12-31 05:34:48.477026+00', 'dev.awaiting_gate', 'dev-main', 'rejected', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (66, 'released', '2026-12-31 05:34:31.999534+00', 'task.became_claimable', 'user', 'to_revert', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (78, 'released', '2026-12-31 05:34:34.027011+00', 'task.created', 'user', 'blocked', NULL, '{"title": "Task blocked"}');
INSERT INTO rota.events VALUES (79, 'released', '2026-12-31 05:34:34.027554+00', 'task.became_claimable', 'user', 'blocked', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (85, 'released', '2026-12-31 05:34:35.009016+00', 'task.created', 'user', 'hinted', NULL, '{"title": "Task hinted"}');
INSERT INTO rota.events VALUES (86, 'released', '2026-12-31 05:34:35.009146+00', 'task.became_claimable', 'user', 'hinted', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (92, 'released', '2026-12-31 05:34:35.906116+00', 'task.created', 'user', 'merged', NULL, '{"title": "Task merged"}');
INSERT INTO rota.events VALUES (93, 'released', '2026-12-31 05:34:35.906672+00', 'task.became_claimable', 'user', 'merged', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (105, 'released', '2026-12-31 05:34:38.151512+00', 'task.created', 'user', 'cancelled', NULL, '{"title": "Task cancelled"}');
INSERT INTO rota.events VALUES (106, 'released', '2026-12-31 05:34:38.151682+00', 'task.became_claimable', 'user', 'cancelled', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (107, 'released', '2026-12-31 05:34:38.191435+00', 'task.cancelled', 'user', 'cancelled', NULL, '{}');
INSERT INTO rota.events VALUES (108, 'released', '2026-12-31 05:34:38.1916+00', 'task.gate_resolved', 'user', 'cancelled', NULL, '{"outcome": "cancelled"}');
INSERT INTO rota.events VALUES (109, 'released', '2026-12-31 05:34:38.496526+00', 'task.created', 'user', 'passed', NULL, '{"title": "Task passed"}');
INSERT INTO rota.events VALUES (110, 'released', '2026-12-31 05:34:38.496712+00', 'task.became_claimable', 'user', 'passed', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (121, 'released', '2026-12-31 05:34:40.32973+00', 'task.created', 'user', 'approved', NULL, '{"title": "Task approved"}');
INSERT INTO rota.events VALUES (122, 'released', '2026-12-31 05:34:40.32986+00', 'task.became_claimable', 'user', 'approved', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (133, 'released', '2026-12-31 05:34:42.033578+00', 'task.created', 'user', 'denied', NULL, '{"title": "Task denied"}');
INSERT INTO rota.events VALUES (134, 'released', '2026-12-31 05:34:42.033729+00', 'task.became_claimable', 'user', 'denied', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (145, 'released', '2026-12-31 05:34:43.82648+00', 'task.created', 'user', 'revised', NULL, '{"title": "Task revised"}');
INSERT INTO rota.events VALUES (146, 'released', '2026-12-31 05:34:43.826741+00', 'task.became_claimable', 'user', 'revised', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (157, 'released', '2026-12-31 05:34:45.694492+00', 'task.created', 'user', 'stubborn', NULL, '{"title": "Task stubborn"}');
INSERT INTO rota.events VALUES (158, 'released', '2026-12-31 05:34:45.699479+00', 'task.became_claimable', 'user', 'stubborn', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (169, 'released', '2026-12-31 05:34:47.392596+00', 'task.approved', 'user', 'approved', NULL, '{"commit": "d5664c223b30acf19de3b166118d4ebabb857a35", "approval": "merge"}');
INSERT INTO rota.events VALUES (170, 'released', '2026-12-31 05:34:47.426409+00', 'task.denied', 'user', 'denied', NULL, '{"why": "Not this week.", "commit": "0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30", "approval": "merge"}');
INSERT INTO rota.events VALUES (171, 'released', '2026-12-31 05:34:47.426622+00', 'task.blocked', 'user', 'denied', NULL, '{"origin": "person", "reason": "A person denied its merge: Not this week."}');
INSERT INTO rota.events VALUES (172, 'released', '2026-12-31 05:34:47.426666+00', 'task.gate_resolved', 'user', 'denied', NULL, '{"origin": "person", "reason": "A person denied its merge: Not this week.", "outcome": "blocked"}');
INSERT INTO rota.events VALUES (173, 'released', '2026-12-31 05:34:47.484176+00', 'task.created', 'user', 'rejected', NULL, '{"title": "Task rejected"}');
INSERT INTO rota.events VALUES (174, 'released', '2026-12-31 05:34:47.484332+00', 'task.became_claimable', 'user', 'rejected', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (182, 'released', '2026-12-31 05:34:48.783481+00', 'task.created', 'user', 'refused', NULL, '{"title": "Task refused"}');
INSERT INTO rota.events VALUES (183, 'released', '2026-12-31 05:34:48.783729+00', 'task.became_claimable', 'user', 'refused', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (191, 'released', '2026-12-31 05:34:50.625894+00', 'task.created', 'user', 'in_review', NULL, '{"title": "Task in_review"}');
INSERT INTO rota.events VALUES (192, 'released', '2026-12-31 05:34:50.626114+00', 'task.became_claimable', 'user', 'in_review', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (197, 'released', '2026-12-31 05:34:52.041186+00', 'task.created', 'user', 'in_progress', NULL, '{"title": "Task in_progress"}');
INSERT INTO rota.events VALUES (198, 'released', '2026-12-31 05:34:52.044292+00', 'task.became_claimable', 'user', 'in_progress', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (201, 'released', '2026-12-31 05:34:54.120127+00', 'task.created', 'user', 'withheld', NULL, '{"title": "Task withheld"}');
INSERT INTO rota.events VALUES (202, 'released', '2026-12-31 05:34:54.120297+00', 'task.became_claimable', 'user', 'withheld', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (215, 'released', '2026-12-31 05:34:57.418861+00', 'task.created', 'user', 'todo', NULL, '{"title": "Task todo"}');
INSERT INTO rota.events VALUES (216, 'released', '2026-12-31 05:34:57.456274+00', 'task.unblocked', 'user', 'hinted', NULL, '{"fresh": false}');
INSERT INTO rota.events VALUES (217, 'released', '2026-12-31 05:34:57.459909+00', 'task.became_claimable', 'user', 'hinted', NULL, '{"cause": "unblocked"}');
INSERT INTO rota.events VALUES (218, 'released', '2026-12-31 05:34:57.492339+00', 'task.answered', 'user', 'answered', NULL, '{"answer": "Use blue.", "question": "Which colour?"}');
INSERT INTO rota.events VALUES (219, 'released', '2026-12-31 05:34:57.492506+00', 'task.unblocked', 'user', 'answered', NULL, '{"fresh": false}');
INSERT INTO rota.events VALUES (220, 'released', '2026-12-31 05:34:57.492535+00', 'task.became_claimable', 'user', 'answered', NULL, '{"cause": "unblocked"}');
INSERT INTO rota.events VALUES (221, 'released', '2026-12-31 05:34:57.606137+00', 'task.revised', 'user', 'revised', NULL, '{"findings": "A person asks for this change:\nSay it more gently.\n\nrevised.txt:1\n> # Task revised\nThis line is too loud."}');
INSERT INTO rota.events VALUES (222, 'released', '2026-12-31 05:34:57.606577+00', 'task.became_claimable', 'user', 'revised', NULL, '{"cause": "revised"}');
INSERT INTO rota.events VALUES (223, 'released', '2026-12-31 05:34:57.627829+00', 'task.revised', 'user', 'stubborn', NULL, '{"findings": "A person asks for this change:\nNot like this."}');
INSERT INTO rota.events VALUES (224, 'released', '2026-12-31 05:34:57.627994+00', 'task.became_claimable', 'user', 'stubborn', NULL, '{"cause": "revised"}');
INSERT INTO rota.events VALUES (225, 'released', '2026-12-31 05:34:57.67151+00', 'task.created', 'user', 'revert-to-revert', NULL, '{"title": "Revert: Task to_revert"}');
INSERT INTO rota.events VALUES (226, 'released', '2026-12-31 05:34:57.67168+00', 'task.became_claimable', 'user', 'revert-to-revert', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (227, 'released', '2026-12-31 05:34:57.830654+00', 'task.created', 'user', 'sealed', NULL, '{"title": "Task sealed"}');
INSERT INTO rota.events VALUES (228, 'released', '2026-12-31 05:34:57.831038+00', 'task.created', 'user', 'edited', NULL, '{"title": "Task edited"}');
INSERT INTO rota.events VALUES (229, 'released', '2026-12-31 05:34:57.831073+00', 'task.became_claimable', 'user', 'sealed', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (230, 'released', '2026-12-31 05:34:57.831095+00', 'task.became_claimable', 'user', 'edited', NULL, '{"cause": "imported"}');
INSERT INTO rota.events VALUES (231, 'released', '2026-12-31 05:34:57.864323+00', 'task.updated', 'user', 'edited', NULL, '{"fields": ["description", "check"]}');
INSERT INTO rota.events VALUES (179, 'released', '2026-12-31 05:34:48.603274+00', 'dev.crashed', 'user', 'rejected', 'dev-main', '{"cause": "ended by a test", "restarts": true}');
INSERT INTO rota.events VALUES (180, 'released', '2026-12-31 05:34:48.603672+00', 'task.released', 'user', 'rejected', 'dev-main', '{"status": "in_review"}');
INSERT INTO rota.events VALUES (181, 'released', '2026-12-31 05:34:48.71772+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (184, 'released', '2026-12-31 05:34:48.99151+00', 'task.claimed', 'dev-main', 'refused', 'dev-main', '{}');
INSERT INTO rota.events VALUES (185, 'released', '2026-12-31 05:34:48.99204+00', 'dev.working', 'dev-main', 'refused', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (186, 'released', '2026-12-31 05:34:50.294865+00', 'task.submitted', 'dev-main', 'refused', 'dev-main', '{"commit": "3ca6accee56c103ca5dbcc3c16586b341daf2b93", "pull_request": 12}');
INSERT INTO rota.events VALUES (187, 'released', '2026-12-31 05:34:50.297327+00', 'dev.awaiting_gate', 'dev-main', 'refused', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (188, 'released', '2026-12-31 05:34:50.372909+00', 'dev.crashed', 'user', 'refused', 'dev-main', '{"cause": "ended by a test", "restarts": true}');
INSERT INTO rota.events VALUES (189, 'released', '2026-12-31 05:34:50.373099+00', 'task.released', 'user', 'refused', 'dev-main', '{"status": "in_review"}');
INSERT INTO rota.events VALUES (190, 'released', '2026-12-31 05:34:50.545934+00', 'dev.idle', 'dev-main', NULL, 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (193, 'released', '2026-12-31 05:34:50.750183+00', 'task.claimed', 'dev-main-2', 'in_review', 'dev-main-2', '{}');
INSERT INTO rota.events VALUES (194, 'released', '2026-12-31 05:34:50.75088+00', 'dev.working', 'dev-main-2', 'in_review', 'dev-main-2', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (195, 'released', '2026-12-31 05:34:51.967589+00', 'task.submitted', 'dev-main-2', 'in_review', 'dev-main-2', '{"commit": "6051d632be5f9a1aef759ff95823b943125eaf51", "pull_request": 13}');
INSERT INTO rota.events VALUES (196, 'released', '2026-12-31 05:34:51.96786+00', 'dev.awaiting_gate', 'dev-main-2', 'in_review', 'dev-main-2', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (199, 'released', '2026-12-31 05:34:52.195249+00', 'task.claimed', 'dev-main-3', 'in_progress', 'dev-main-3', '{}');
INSERT INTO rota.events VALUES (200, 'released', '2026-12-31 05:34:52.195935+00', 'dev.working', 'dev-main-3', 'in_progress', 'dev-main-3', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (203, 'released', '2026-12-31 05:34:54.260587+00', 'task.claimed', 'dev-main', 'withheld', 'dev-main', '{}');
INSERT INTO rota.events VALUES (204, 'released', '2026-12-31 05:34:54.261141+00', 'dev.working', 'dev-main', 'withheld', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.events VALUES (205, 'released', '2026-12-31 05:34:55.400998+00', 'task.approval_wanted', 'dev-main', 'withheld', 'dev-main', '{"commit": "776f867bc5b2409304f58a88b9fd33a9acb12bcd", "approval": "publish"}');
INSERT INTO rota.events VALUES (206, 'released', '2026-12-31 05:34:55.401279+00', 'dev.awaiting_approval', 'dev-main', 'withheld', 'dev-main', '{"consecutive_blocked": 0}');
INSERT INTO rota.modules VALUES ('released', 'main');
INSERT INTO rota.outbox VALUES (2, 'released', '2026-12-31 05:34:23.868321+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (1, 'released', '2026-12-31 05:34:23.698605+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 05:34:24.403887+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (3, 'released', '2026-12-31 05:34:24.385131+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:24.403887+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (4, 'released', '2026-12-31 05:34:24.385261+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:24.403887+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (5, 'released', '2026-12-31 05:34:24.385268+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:24.403887+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (6, 'released', '2026-12-31 05:34:25.655447+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, '2026-12-31 05:34:25.665569+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (7, 'released', '2026-12-31 05:34:25.655631+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, '2026-12-31 05:34:25.665569+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (8, 'released', '2026-12-31 05:34:26.538305+00', 'task.gate_resolved', 'dev-main', 1, NULL, NULL, '2026-12-31 05:34:26.55632+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (9, 'released', '2026-12-31 05:34:26.538457+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 05:34:26.55632+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (10, 'released', '2026-12-31 05:34:27.456238+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:27.476507+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (11, 'released', '2026-12-31 05:34:27.456293+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:27.476507+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (12, 'released', '2026-12-31 05:34:27.456302+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:27.476507+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (13, 'released', '2026-12-31 05:34:27.9371+00', 'task.gate_resolved', 'dev-main', 2, NULL, NULL, '2026-12-31 05:34:27.941093+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (14, 'released', '2026-12-31 05:34:28.230855+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:28.244861+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (15, 'released', '2026-12-31 05:34:28.23091+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:28.244861+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (16, 'released', '2026-12-31 05:34:28.230918+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:28.244861+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (17, 'released', '2026-12-31 05:34:28.769078+00', 'task.gate_resolved', 'dev-main', 3, NULL, NULL, '2026-12-31 05:34:28.781373+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (18, 'released', '2026-12-31 05:34:28.965273+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:28.97864+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (19, 'released', '2026-12-31 05:34:28.965351+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:28.97864+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (20, 'released', '2026-12-31 05:34:28.96536+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:28.97864+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (21, 'released', '2026-12-31 05:34:29.76539+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, '2026-12-31 05:34:29.776343+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (22, 'released', '2026-12-31 05:34:29.765438+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, '2026-12-31 05:34:29.776343+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (23, 'released', '2026-12-31 05:34:30.257355+00', 'task.gate_resolved', 'dev-main', 4, NULL, NULL, '2026-12-31 05:34:30.263902+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (24, 'released', '2026-12-31 05:34:30.257414+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 05:34:30.263902+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (25, 'released', '2026-12-31 05:34:30.909011+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:30.92456+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (26, 'released', '2026-12-31 05:34:30.909064+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:30.92456+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (27, 'released', '2026-12-31 05:34:30.909074+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:30.92456+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (28, 'released', '2026-12-31 05:34:31.145823+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, '2026-12-31 05:34:31.151373+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (29, 'released', '2026-12-31 05:34:31.145869+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, '2026-12-31 05:34:31.151373+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (30, 'released', '2026-12-31 05:34:31.552865+00', 'task.gate_resolved', 'dev-main', 5, NULL, NULL, '2026-12-31 05:34:31.560195+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (31, 'released', '2026-12-31 05:34:31.552902+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 05:34:31.560195+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (32, 'released', '2026-12-31 05:34:32.000497+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:32.013093+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (33, 'released', '2026-12-31 05:34:32.000533+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:32.013093+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (34, 'released', '2026-12-31 05:34:32.00054+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:32.013093+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (35, 'released', '2026-12-31 05:34:32.877707+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, '2026-12-31 05:34:32.885269+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (36, 'released', '2026-12-31 05:34:32.87775+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, '2026-12-31 05:34:32.885269+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (37, 'released', '2026-12-31 05:34:33.391557+00', 'task.gate_resolved', 'dev-main', 6, NULL, NULL, '2026-12-31 05:34:33.404706+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (38, 'released', '2026-12-31 05:34:33.391644+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 05:34:33.404706+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (39, 'released', '2026-12-31 05:34:34.03011+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:34.040957+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (40, 'released', '2026-12-31 05:34:34.030166+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:34.040957+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (41, 'released', '2026-12-31 05:34:34.030173+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:34.040957+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (42, 'released', '2026-12-31 05:34:34.700491+00', 'task.gate_resolved', 'dev-main', 7, NULL, NULL, '2026-12-31 05:34:34.709117+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (43, 'released', '2026-12-31 05:34:35.010467+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:35.037798+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (44, 'released', '2026-12-31 05:34:35.010514+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:35.037798+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (45, 'released', '2026-12-31 05:34:35.01052+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:35.037798+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (46, 'released', '2026-12-31 05:34:35.683718+00', 'task.gate_resolved', 'dev-main', 8, NULL, NULL, '2026-12-31 05:34:35.697107+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (47, 'released', '2026-12-31 05:34:35.907737+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, '2026-12-31 05:34:35.930565+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (48, 'released', '2026-12-31 05:34:35.907791+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, '2026-12-31 05:34:35.930565+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (49, 'released', '2026-12-31 05:34:35.907799+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, '2026-12-31 05:34:35.930565+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (50, 'released', '2026-12-31 05:34:36.894225+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, '2026-12-31 05:34:36.907381+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (51, 'released', '2026-12-31 05:34:36.894279+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, '2026-12-31 05:34:36.907381+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (52, 'released', '2026-12-31 05:34:37.498214+00', 'task.gate_resolved', 'dev-main', 9, NULL, NULL, '2026-12-31 05:34:37.508198+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (53, 'released', '2026-12-31 05:34:37.498257+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, '2026-12-31 05:34:37.508198+00', 0, NULL, false);
INSERT INTO rota.outbox VALUES (54, 'released', '2026-12-31 05:34:38.152998+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (55, 'released', '2026-12-31 05:34:38.153079+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (56, 'released', '2026-12-31 05:34:38.153089+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (57, 'released', '2026-12-31 05:34:38.192616+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (58, 'released', '2026-12-31 05:34:38.360117+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (59, 'released', '2026-12-31 05:34:38.426065+00', 'actor.nudge', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (60, 'released', '2026-12-31 05:34:38.426282+00', 'actor.nudge', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (61, 'released', '2026-12-31 05:34:38.426291+00', 'actor.nudge', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (62, 'released', '2026-12-31 05:34:38.426297+00', 'actor.nudge', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (63, 'released', '2026-12-31 05:34:38.426303+00', 'actor.nudge', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (64, 'released', '2026-12-31 05:34:38.426308+00', 'actor.nudge', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (65, 'released', '2026-12-31 05:34:38.426313+00', 'actor.nudge', 'merger', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (66, 'released', '2026-12-31 05:34:38.426752+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (109, 'released', '2026-12-31 05:34:48.605256+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (110, 'released', '2026-12-31 05:34:48.605309+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (111, 'released', '2026-12-31 05:34:48.605318+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (118, 'released', '2026-12-31 05:34:50.380094+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (119, 'released', '2026-12-31 05:34:50.380165+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (120, 'released', '2026-12-31 05:34:50.380174+00', 'review.wanted', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (121, 'released', '2026-12-31 05:34:50.380181+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (131, 'released', '2026-12-31 05:34:53.754579+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (132, 'released', '2026-12-31 05:34:53.96882+00', 'actor.nudge', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (133, 'released', '2026-12-31 05:34:53.968897+00', 'actor.nudge', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (134, 'released', '2026-12-31 05:34:53.968907+00', 'actor.nudge', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (135, 'released', '2026-12-31 05:34:53.968913+00', 'actor.nudge', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (136, 'released', '2026-12-31 05:34:53.968919+00', 'actor.nudge', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (137, 'released', '2026-12-31 05:34:53.968924+00', 'actor.nudge', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (138, 'released', '2026-12-31 05:34:53.968929+00', 'actor.nudge', 'merger', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (139, 'released', '2026-12-31 05:34:53.968934+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (143, 'released', '2026-12-31 05:34:55.575528+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (144, 'released', '2026-12-31 05:34:55.652363+00', 'actor.nudge', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (145, 'released', '2026-12-31 05:34:55.652434+00', 'actor.nudge', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (146, 'released', '2026-12-31 05:34:55.652443+00', 'actor.nudge', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (147, 'released', '2026-12-31 05:34:55.652449+00', 'actor.nudge', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (148, 'released', '2026-12-31 05:34:55.652455+00', 'actor.nudge', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (149, 'released', '2026-12-31 05:34:55.65246+00', 'actor.nudge', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (150, 'released', '2026-12-31 05:34:55.652464+00', 'actor.nudge', 'merger', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (151, 'released', '2026-12-31 05:34:55.652469+00', 'roster.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (67, 'released', '2026-12-31 05:34:38.497727+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (68, 'released', '2026-12-31 05:34:38.497949+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (69, 'released', '2026-12-31 05:34:38.497959+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (74, 'released', '2026-12-31 05:34:40.330518+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (75, 'released', '2026-12-31 05:34:40.330559+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (76, 'released', '2026-12-31 05:34:40.330566+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (81, 'released', '2026-12-31 05:34:42.035416+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (82, 'released', '2026-12-31 05:34:42.035477+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (83, 'released', '2026-12-31 05:34:42.035486+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (88, 'released', '2026-12-31 05:34:43.827377+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (89, 'released', '2026-12-31 05:34:43.827426+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (90, 'released', '2026-12-31 05:34:43.827435+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (95, 'released', '2026-12-31 05:34:45.700199+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (96, 'released', '2026-12-31 05:34:45.70024+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (97, 'released', '2026-12-31 05:34:45.700246+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (102, 'released', '2026-12-31 05:34:47.393705+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (103, 'released', '2026-12-31 05:34:47.42793+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (104, 'released', '2026-12-31 05:34:47.48658+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (105, 'released', '2026-12-31 05:34:47.486654+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (106, 'released', '2026-12-31 05:34:47.486663+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (112, 'released', '2026-12-31 05:34:48.784702+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (113, 'released', '2026-12-31 05:34:48.784794+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (114, 'released', '2026-12-31 05:34:48.784803+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (122, 'released', '2026-12-31 05:34:50.63231+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (123, 'released', '2026-12-31 05:34:50.632381+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (124, 'released', '2026-12-31 05:34:50.632391+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (128, 'released', '2026-12-31 05:34:52.047498+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (129, 'released', '2026-12-31 05:34:52.047583+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (130, 'released', '2026-12-31 05:34:52.047592+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (140, 'released', '2026-12-31 05:34:54.120798+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (141, 'released', '2026-12-31 05:34:54.120846+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (142, 'released', '2026-12-31 05:34:54.120855+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (158, 'released', '2026-12-31 05:34:57.461859+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (159, 'released', '2026-12-31 05:34:57.462196+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (160, 'released', '2026-12-31 05:34:57.462213+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (161, 'released', '2026-12-31 05:34:57.493045+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (162, 'released', '2026-12-31 05:34:57.493093+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (163, 'released', '2026-12-31 05:34:57.493101+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (164, 'released', '2026-12-31 05:34:57.60903+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (165, 'released', '2026-12-31 05:34:57.609094+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (166, 'released', '2026-12-31 05:34:57.609106+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (167, 'released', '2026-12-31 05:34:57.609113+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (168, 'released', '2026-12-31 05:34:57.628558+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (169, 'released', '2026-12-31 05:34:57.628606+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (170, 'released', '2026-12-31 05:34:57.628615+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (171, 'released', '2026-12-31 05:34:57.628623+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (172, 'released', '2026-12-31 05:34:57.672615+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (173, 'released', '2026-12-31 05:34:57.672669+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (174, 'released', '2026-12-31 05:34:57.672679+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (175, 'released', '2026-12-31 05:34:57.836192+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (176, 'released', '2026-12-31 05:34:57.836274+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (177, 'released', '2026-12-31 05:34:57.836283+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (70, 'released', '2026-12-31 05:34:39.652206+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (71, 'released', '2026-12-31 05:34:39.652449+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (77, 'released', '2026-12-31 05:34:41.402022+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (78, 'released', '2026-12-31 05:34:41.402073+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (84, 'released', '2026-12-31 05:34:43.09246+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (85, 'released', '2026-12-31 05:34:43.092517+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (91, 'released', '2026-12-31 05:34:45.078822+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (92, 'released', '2026-12-31 05:34:45.078903+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (98, 'released', '2026-12-31 05:34:46.766745+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (99, 'released', '2026-12-31 05:34:46.766823+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (107, 'released', '2026-12-31 05:34:48.483928+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (108, 'released', '2026-12-31 05:34:48.484006+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (72, 'released', '2026-12-31 05:34:40.250454+00', 'task.gate_resolved', 'dev-main', 10, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (73, 'released', '2026-12-31 05:34:40.250676+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (79, 'released', '2026-12-31 05:34:41.94559+00', 'task.gate_resolved', 'dev-main', 11, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (80, 'released', '2026-12-31 05:34:41.945671+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (86, 'released', '2026-12-31 05:34:43.758759+00', 'task.gate_resolved', 'dev-main', 12, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (87, 'released', '2026-12-31 05:34:43.758815+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (93, 'released', '2026-12-31 05:34:45.597075+00', 'task.gate_resolved', 'dev-main', 13, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (94, 'released', '2026-12-31 05:34:45.597242+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (100, 'released', '2026-12-31 05:34:47.33055+00', 'task.gate_resolved', 'dev-main', 14, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (101, 'released', '2026-12-31 05:34:47.330618+00', 'merge_queue.changed', NULL, NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (115, 'released', '2026-12-31 05:34:50.300398+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (116, 'released', '2026-12-31 05:34:50.300551+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (117, 'released', '2026-12-31 05:34:50.300558+00', 'review.wanted', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (125, 'released', '2026-12-31 05:34:51.976989+00', 'review.wanted', 'gate-1', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (126, 'released', '2026-12-31 05:34:51.977617+00', 'review.wanted', 'gate-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (127, 'released', '2026-12-31 05:34:51.977639+00', 'review.wanted', 'gate-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (152, 'released', '2026-12-31 05:34:56.526488+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (153, 'released', '2026-12-31 05:34:56.52654+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (154, 'released', '2026-12-31 05:34:56.52655+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (155, 'released', '2026-12-31 05:34:57.320848+00', 'task.became_claimable', 'dev-main', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (156, 'released', '2026-12-31 05:34:57.320932+00', 'task.became_claimable', 'dev-main-2', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.outbox VALUES (157, 'released', '2026-12-31 05:34:57.320942+00', 'task.became_claimable', 'dev-main-3', NULL, NULL, NULL, NULL, 0, NULL, false);
INSERT INTO rota.projects VALUES ('released', 'released-a6058b', '<folder>/repo', '{"coder": {"env": {}, "args": [], "kind": "command", "model": "", "price": null, "command": "cp \"$ROTA_PROMPT_FILE\" \"$ROTA_TASK_ID.txt\"", "options": {}, "base_url": "", "fallback": [], "max_turns": 200, "context_tokens": 0}, "forge": {"kind": "git", "api_url": "", "timeout": 20, "poll_every": 20, "repository": "", "checks_timeout": 3600, "required_checks": []}, "gates": {"qa": {"command": "test ! -e broken || { echo It is broken.; false; }"}, "guard": {"mode": "flag", "tests": [], "report": "", "protected": [], "max_file_size": 5000000}, "review": {}, "secops": {"allow": [], "enabled": true}, "concurrency": 0}, "merge": {"into": "rota/integration", "protected": null, "batch_size": 64, "follow_base": true, "rerun_failures": false}, "commit": {"sign": false, "author": "", "message": "", "signing": {}}, "limits": {"max_agents": 16, "on_interrupt": "block", "attempt_timeout": 1800.0, "task_budget_usd": 5.0, "project_budget_usd": 100.0, "max_gate_corrections": 3, "max_consecutive_blocked": 3}, "notify": {}, "prompt": {"file": "", "template": ""}, "modules": {"main": {"qa": null, "cpus": 0, "coder": null, "agents": 3, "instructions": ""}}, "project": {"base": "main", "name": "released", "repo": "<folder>/repo", "folder": "", "follow": "", "checkout": "<folder>/repo", "follow_url": ""}, "sandbox": {"mode": "auto", "hidden": [], "pass_env": [], "readable": [], "writable": [], "qa_network": false}, "approvals": {"merge": "manual", "publish": "auto"}, "workspace": {"copy": [], "keep": [], "setup": ""}, "supervision": {"tell_after": 900, "frozen_after": 60, "standby_after": 60}}', '{}', 'up', '', NULL, false, NULL, 0, 15000000, '7735545c4bf00708fccbc4d721ed2421d7573af6', NULL, 'f058a2d51a4ecbc490f147696daf3d44c1075f04', '{"base": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e", "target": "7735545c4bf00708fccbc4d721ed2421d7573af6", "dropped": [], "followed": "2c2f759dc959f913ac52769cc11ce0f23a1eef2e", "rewritten": false, "is_shipped": false}', false, '{}', '{}', '{}', 0);
INSERT INTO rota.proofs VALUES ('released', 'd687e796ab0e07ac', NULL, 'unknown', 'no source was found in a language that Rota can spoil');
INSERT INTO rota.pull_requests VALUES ('released', 'shipped', 1, '2c2f759dc959f913ac52769cc11ce0f23a1eef2e', 'merged');
INSERT INTO rota.pull_requests VALUES ('released', 'reverted', 2, 'de406b70314646804a39a19ba87e99de475faea7', 'merged');
INSERT INTO rota.pull_requests VALUES ('released', 'revert-reverted', 3, '32ce856be327b2d398cd6009e911948cd92c5f32', 'merged');
INSERT INTO rota.pull_requests VALUES ('released', 'to_revert', 4, '8eafa9c8ffbc68614f083fb49e442ddc3b42e592', 'merged');
INSERT INTO rota.pull_requests VALUES ('released', 'merged', 5, '7735545c4bf00708fccbc4d721ed2421d7573af6', 'merged');
INSERT INTO rota.pull_requests VALUES ('released', 'passed', 6, 'fc081d647da34d7a61bba19986c51f757b294d27', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'approved', 7, 'd5664c223b30acf19de3b166118d4ebabb857a35', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'denied', 8, '0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'revised', 9, 'fe4697013c3a8477fdf849bd01de58a8f946f394', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'stubborn', 10, '823ef2e4c1ecf6ec8253e88e8b643b83e7515524', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'rejected', 11, '9bcdcdda588965538727c8b1fd43abb777bb821f', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'refused', 12, '3ca6accee56c103ca5dbcc3c16586b341daf2b93', 'open');
INSERT INTO rota.pull_requests VALUES ('released', 'in_review', 13, '6051d632be5f9a1aef759ff95823b943125eaf51', 'open');
INSERT INTO rota.seals VALUES ('released', 'sealed', 'sh seal.sh', '{seal.sh}', '{"\\x74657374202d65207365616c65642e7478740a"}', '{<folder>/backlog.yaml,<folder>/seal.sh}', false);
INSERT INTO rota.task_counts VALUES ('released', 'in_progress', 1, 0);
INSERT INTO rota.task_counts VALUES ('released', 'in_review', 2, 2);
INSERT INTO rota.task_counts VALUES ('released', 'blocked', 3, 3);
INSERT INTO rota.task_counts VALUES ('released', 'passed', 2, 2);
INSERT INTO rota.task_counts VALUES ('released', 'todo', 10, 6);
INSERT INTO rota.task_counts VALUES ('released', 'merged', 4, 3);
INSERT INTO rota.task_counts VALUES ('released', 'cancelled', 2, 1);
INSERT INTO rota.tasks VALUES ('released', 'asking', 2, 'Task asking', '', '{}', '', 'grep -q "Use blue" && cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt" || echo ''{"question": "Which colour?"}'' > "$ROTA_RESULT_FILE"', 'main', NULL, 0, 'rota/task/asking-dfc35fa797', 'blocked', '2026-12-31 05:34:27.931603+00', NULL, NULL, 2, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', 'The coder asks: Which colour?', 'work', '', '', NULL, 0, 0, true, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, 'answer', '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'shipped', 1, 'Task shipped', '', '{}', '', '', 'main', NULL, 0, 'rota/task/shipped-34cc8ba02d', 'merged', '2026-12-31 05:34:27.176749+00', NULL, NULL, 1, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '2c2f759dc959f913ac52769cc11ce0f23a1eef2e', 0, 0, true, '{shipped.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, '2c2f759dc959f913ac52769cc11ce0f23a1eef2e', true, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'revert-reverted', 5, 'Revert: Task reverted', 'Take out what task reverted did in commit de406b70314646804a39a19ba87e99de475faea7, and keep all later work.', '{}', '', '', 'main', NULL, 1, 'rota/task/revert-reverted-3a862d3180', 'merged', '2026-12-31 05:34:31.785122+00', NULL, NULL, 5, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '32ce856be327b2d398cd6009e911948cd92c5f32', 0, 0, false, '{reverted.txt}', NULL, false, NULL, NULL, '[]', '{}', '{/reverted.txt}', '', NULL, 0, NULL, false, NULL, NULL, 'reverted', 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'reverted', 4, 'Task reverted', '', '{}', '', '', 'main', NULL, 0, 'rota/task/reverted-9149a2d22d', 'cancelled', '2026-12-31 05:34:31.791355+00', NULL, NULL, 4, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', 'de406b70314646804a39a19ba87e99de475faea7', 0, 0, true, '{reverted.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'blocked', 7, 'Task blocked', '', '{}', '', 'grep -q "A hint" && cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt"', 'main', NULL, 0, 'rota/task/blocked-f881e9edc7', 'blocked', '2026-12-31 05:34:34.69293+00', NULL, NULL, 7, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', 'The coder exited with 1.', 'work', '', '', NULL, 0, 0, true, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'to_revert', 6, 'Task to_revert', '', '{}', '', '', 'main', NULL, 0, 'rota/task/to-revert-d39d2601ba', 'merged', '2026-12-31 05:34:33.706436+00', NULL, NULL, 6, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '8eafa9c8ffbc68614f083fb49e442ddc3b42e592', 0, 0, true, '{to_revert.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'merged', 9, 'Task merged', '', '{}', '', '', 'main', NULL, 0, 'rota/task/merged-d9df9b8ae8', 'merged', '2026-12-31 05:34:37.888754+00', NULL, NULL, 9, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '7735545c4bf00708fccbc4d721ed2421d7573af6', 0, 0, true, '{merged.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'cancelled', 10, 'Task cancelled', '', '{}', '', '', 'main', NULL, 0, 'rota/task/cancelled-fa47590615', 'cancelled', '2026-12-31 05:34:38.175376+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'approved', 12, 'Task approved', '', '{}', '', '', 'main', NULL, 0, 'rota/task/approved-83cbf99a83', 'passed', '2026-12-31 05:34:41.918028+00', NULL, NULL, 11, false, 0, 0, 0, 0, 0, false, 'rota/integration', false, '{}', NULL, NULL, '', '', 'd5664c223b30acf19de3b166118d4ebabb857a35', 0, 0, true, '{approved.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'denied', 13, 'Task denied', '', '{}', '', '', 'main', NULL, 0, 'rota/task/denied-7fc6da2d55', 'blocked', '2026-12-31 05:34:47.415463+00', NULL, NULL, 12, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', 'A person denied its merge: Not this week.', 'person', '', '', '0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30', 0, 0, true, '{denied.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'in_progress', 19, 'Task in_progress', '', '{}', '', 'grep -q "A hint" && cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt" || sleep 600', 'main', NULL, 0, 'rota/task/in-progress-dd99bd7666', 'in_progress', '2026-12-31 05:34:52.134499+00', 'dev-main-3', NULL, 18, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 5000000, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'todo', 21, 'Task todo', '', '{}', '', '', 'main', NULL, 0, 'rota/task/todo-65abb9fef3', 'todo', '2026-12-31 05:34:57.3816+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'answered', 3, 'Task answered', '', '{}', '', 'grep -q "Use blue" && cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt" || echo ''{"question": "Which colour?"}'' > "$ROTA_RESULT_FILE"', 'main', NULL, 0, 'rota/task/answered-1bf9451d9d', 'todo', '2026-12-31 05:34:57.479932+00', NULL, NULL, 3, true, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, true, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[{"answer": "Use blue.", "question": "Which colour?"}]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'stubborn', 15, 'Task stubborn', '', '{}', '', 'touch stubborn.txt', 'main', NULL, 0, 'rota/task/stubborn-b4c1880a87', 'todo', '2026-12-31 05:34:57.620749+00', NULL, NULL, 14, true, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, 'A person asks for this change:
Not like this.', '', '823ef2e4c1ecf6ec8253e88e8b643b83e7515524', 0, 0, true, '{stubborn.txt}', NULL, false, NULL, NULL, '[{"of": "fd00bea805a6ea457dc89bea5dc3fd84", "under": null, "lasting": true, "findings": "Not like this."}]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'rejected', 16, 'Task rejected', '', '{}', '', 'if [ -e broken ]; then rm broken; cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt"; else touch broken; fi', 'main', NULL, 0, 'rota/task/rejected-313bd543dd', 'todo', '2026-12-31 05:34:56.499726+00', NULL, NULL, 15, true, 1, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, 'QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.
It is broken.', '', '9bcdcdda588965538727c8b1fd43abb777bb821f', 0, 0, true, '{broken}', NULL, false, NULL, NULL, '[{"of": "1fed7aaf48dbd387a5d538262d9f7e7546005467", "under": "c6bf258fcd843ab2", "lasting": false, "findings": "QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.\nIt is broken."}]', '{}', '{}', '', NULL, 1, NULL, false, NULL, NULL, NULL, 0, 2, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'withheld', 20, 'Task withheld', '', '{}', '', '', 'main', NULL, 0, 'rota/task/withheld-af81882ced', 'in_review', '2026-12-31 05:34:55.389518+00', 'dev-main', NULL, 19, false, 0, 0, 0, 0, 0, true, NULL, false, '{}', NULL, NULL, '', '', '776f867bc5b2409304f58a88b9fd33a9acb12bcd', 0, 5000000, true, '{withheld.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'refused', 17, 'Task refused', '', '{}', '', 'touch broken refused.txt', 'main', NULL, 0, 'rota/task/refused-e7400f1bf9', 'todo', '2026-12-31 05:34:57.289813+00', NULL, NULL, 16, true, 1, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, 'QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.
It is broken.', '', '3ca6accee56c103ca5dbcc3c16586b341daf2b93', 0, 0, true, '{broken,refused.txt}', NULL, false, NULL, NULL, '[{"of": "fbca98842930da4558f4d0aa4ed4b2b43c920c81", "under": "c6bf258fcd843ab2", "lasting": false, "findings": "QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.\nIt is broken."}]', '{}', '{}', '', NULL, 1, NULL, false, NULL, NULL, NULL, 0, 2, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'in_review', 18, 'Task in_review', '', '{}', '', '', 'main', NULL, 0, 'rota/task/in-review-bbf6c08f35', 'in_review', '2026-12-31 05:34:51.940884+00', 'dev-main-2', NULL, 17, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', '6051d632be5f9a1aef759ff95823b943125eaf51', 0, 5000000, true, '{in_review.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 1, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'passed', 11, 'Task passed', '', '{}', '', '', 'main', NULL, 0, 'rota/task/passed-afe0b287f1', 'passed', '2026-12-31 05:34:40.215679+00', NULL, NULL, 10, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', 'fc081d647da34d7a61bba19986c51f757b294d27', 0, 0, true, '{passed.txt}', NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 1, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'hinted', 8, 'Task hinted', '', '{}', '', 'grep -q "A hint" && cp "$ROTA_PROMPT_FILE" "$ROTA_TASK_ID.txt"', 'main', NULL, 0, 'rota/task/hinted-05c5e2c143', 'todo', '2026-12-31 05:34:57.441099+00', NULL, NULL, 8, true, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, 'The coder exited with 1.', 'Try the side door.', NULL, 0, 0, true, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'revised', 14, 'Task revised', '', '{}', '', '', 'main', NULL, 0, 'rota/task/revised-fbef29d472', 'todo', '2026-12-31 05:34:57.595636+00', NULL, NULL, 13, true, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, 'A person asks for this change:
Say it more gently.
revised.txt:1
> # Task revised
This line is too loud.', '', 'fe4697013c3a8477fdf849bd01de58a8f946f394', 0, 0, true, '{revised.txt}', NULL, false, NULL, NULL, '[{"of": "a331a604b6fba3f41aa85784f166e55c", "under": null, "lasting": true, "findings": "Say it more gently.\n\nrevised.txt:1\n> # Task revised\nThis line is too loud."}]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 1, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'revert-to-revert', 22, 'Revert: Task to_revert', 'Take out what task to_revert did in commit 8eafa9c8ffbc68614f083fb49e442ddc3b42e592, and keep all later work.', '{}', '', '', 'main', NULL, 1, 'rota/task/revert-to-revert-4cd32125d6', 'todo', '2026-12-31 05:34:57.654827+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{/to_revert.txt}', '', NULL, 0, NULL, false, NULL, NULL, 'to_revert', 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'sealed', 23, 'Task sealed', '', '{}', '', '', 'main', NULL, 0, 'rota/task/sealed-70466e251b', 'todo', '2026-12-31 05:34:57.80116+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', 'sealed check f5cdbc3ecddab18a', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.tasks VALUES ('released', 'edited', 24, 'Task edited', 'The second words.', '{}', 'test -e edited.txt', '', 'main', NULL, 0, 'rota/task/edited-66be538093', 'todo', '2026-12-31 05:34:57.801697+00', NULL, NULL, NULL, false, 0, 0, 0, 0, 0, false, NULL, false, '{}', NULL, NULL, '', '', NULL, 0, 0, false, NULL, NULL, false, NULL, NULL, '[]', '{}', '{}', '', NULL, 0, NULL, false, NULL, NULL, NULL, 0, 0, 0, NULL, '[]', NULL);
INSERT INTO rota.told VALUES ('released', 'blocked:denied:ebe5c159:0f849c61');
INSERT INTO rota.verdicts VALUES (1, 'released', 1, '2026-12-31 05:34:26.477876+00', 'secops', 'passed', '2c2f759dc959f913ac52769cc11ce0f23a1eef2e', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (2, 'released', 1, '2026-12-31 05:34:26.48041+00', 'qa', 'passed', '2c2f759dc959f913ac52769cc11ce0f23a1eef2e', 'c2cf3e8577ae3352571d8ca878d2ccab7b342e09', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (3, 'released', 1, '2026-12-31 05:34:26.49193+00', 'guard', 'passed', '2c2f759dc959f913ac52769cc11ce0f23a1eef2e', 'c2cf3e8577ae3352571d8ca878d2ccab7b342e09', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (4, 'released', 4, '2026-12-31 05:34:30.223823+00', 'secops', 'passed', 'de406b70314646804a39a19ba87e99de475faea7', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (5, 'released', 4, '2026-12-31 05:34:30.226013+00', 'qa', 'passed', 'de406b70314646804a39a19ba87e99de475faea7', 'f0237e5e247380c28d916e45ec2383f6985cadc3', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (6, 'released', 4, '2026-12-31 05:34:30.233574+00', 'guard', 'passed', 'de406b70314646804a39a19ba87e99de475faea7', 'f0237e5e247380c28d916e45ec2383f6985cadc3', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (7, 'released', 5, '2026-12-31 05:34:31.527504+00', 'secops', 'passed', '32ce856be327b2d398cd6009e911948cd92c5f32', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (8, 'released', 5, '2026-12-31 05:34:31.531258+00', 'qa', 'passed', '32ce856be327b2d398cd6009e911948cd92c5f32', 'c2cf3e8577ae3352571d8ca878d2ccab7b342e09', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (9, 'released', 5, '2026-12-31 05:34:31.539403+00', 'guard', 'passed', '32ce856be327b2d398cd6009e911948cd92c5f32', 'c2cf3e8577ae3352571d8ca878d2ccab7b342e09', '', '{}', '', '{"found": [], "allowed": ["reverted.txt"], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (10, 'released', 6, '2026-12-31 05:34:33.347871+00', 'secops', 'passed', '8eafa9c8ffbc68614f083fb49e442ddc3b42e592', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (11, 'released', 6, '2026-12-31 05:34:33.352418+00', 'qa', 'passed', '8eafa9c8ffbc68614f083fb49e442ddc3b42e592', 'd2c3ca90816e0609a18b0b0daef8772cecf5769a', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (12, 'released', 6, '2026-12-31 05:34:33.362658+00', 'guard', 'passed', '8eafa9c8ffbc68614f083fb49e442ddc3b42e592', 'd2c3ca90816e0609a18b0b0daef8772cecf5769a', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (13, 'released', 9, '2026-12-31 05:34:37.468656+00', 'secops', 'passed', '7735545c4bf00708fccbc4d721ed2421d7573af6', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (14, 'released', 9, '2026-12-31 05:34:37.471377+00', 'qa', 'passed', '7735545c4bf00708fccbc4d721ed2421d7573af6', 'bac8f6c35e52accffb5ac1e04f91decf3b9feb34', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (15, 'released', 9, '2026-12-31 05:34:37.478074+00', 'guard', 'passed', '7735545c4bf00708fccbc4d721ed2421d7573af6', 'bac8f6c35e52accffb5ac1e04f91decf3b9feb34', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (16, 'released', 10, '2026-12-31 05:34:40.19112+00', 'secops', 'passed', 'fc081d647da34d7a61bba19986c51f757b294d27', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (17, 'released', 10, '2026-12-31 05:34:40.195483+00', 'qa', 'passed', 'fc081d647da34d7a61bba19986c51f757b294d27', '6b70cb1ad970dea74441b2b3efa51a43c7de6fc0', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (18, 'released', 10, '2026-12-31 05:34:40.204323+00', 'guard', 'passed', 'fc081d647da34d7a61bba19986c51f757b294d27', '6b70cb1ad970dea74441b2b3efa51a43c7de6fc0', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (19, 'released', 11, '2026-12-31 05:34:41.896786+00', 'secops', 'passed', 'd5664c223b30acf19de3b166118d4ebabb857a35', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (20, 'released', 11, '2026-12-31 05:34:41.898026+00', 'qa', 'passed', 'd5664c223b30acf19de3b166118d4ebabb857a35', 'fe50e6672f1e89988ba3f07cbcc6e74465ae6777', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (21, 'released', 11, '2026-12-31 05:34:41.90757+00', 'guard', 'passed', 'd5664c223b30acf19de3b166118d4ebabb857a35', 'fe50e6672f1e89988ba3f07cbcc6e74465ae6777', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (22, 'released', 12, '2026-12-31 05:34:43.712991+00', 'secops', 'passed', '0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (23, 'released', 12, '2026-12-31 05:34:43.722108+00', 'qa', 'passed', '0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30', 'e9d329d29a92639c8fa4a7a33f61674238ba2f0f', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (24, 'released', 12, '2026-12-31 05:34:43.730698+00', 'guard', 'passed', '0a0b34db5c3d17ce08e90fcb58ef9f3191f3aa30', 'e9d329d29a92639c8fa4a7a33f61674238ba2f0f', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (25, 'released', 13, '2026-12-31 05:34:45.544389+00', 'secops', 'passed', 'fe4697013c3a8477fdf849bd01de58a8f946f394', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (26, 'released', 13, '2026-12-31 05:34:45.55058+00', 'qa', 'passed', 'fe4697013c3a8477fdf849bd01de58a8f946f394', '181611728c42b6cc570465a980fc1680ccc6a5cd', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (27, 'released', 13, '2026-12-31 05:34:45.559561+00', 'guard', 'passed', 'fe4697013c3a8477fdf849bd01de58a8f946f394', '181611728c42b6cc570465a980fc1680ccc6a5cd', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (28, 'released', 14, '2026-12-31 05:34:47.271465+00', 'secops', 'passed', '823ef2e4c1ecf6ec8253e88e8b643b83e7515524', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (29, 'released', 14, '2026-12-31 05:34:47.279452+00', 'qa', 'passed', '823ef2e4c1ecf6ec8253e88e8b643b83e7515524', 'be1f226886ae14a4cf170ab6b6867d51f8c28d06', '', '{"test ! -e broken || { echo It is broken.; false; }"}', '', NULL);
INSERT INTO rota.verdicts VALUES (30, 'released', 14, '2026-12-31 05:34:47.291537+00', 'guard', 'passed', '823ef2e4c1ecf6ec8253e88e8b643b83e7515524', 'be1f226886ae14a4cf170ab6b6867d51f8c28d06', '', '{}', '', '{"found": [], "allowed": [], "silenced": false, "unchecked": [{"text": "whether QA can still fail is unknown: no source was found in a language that Rota can spoil", "check": "qa_can_fail", "items": []}, {"text": "tests were not counted, since gates.guard.report names no JUnit file; the diff was read", "check": "no_test_vanished", "items": []}]}');
INSERT INTO rota.verdicts VALUES (31, 'released', 15, '2026-12-31 05:34:56.476343+00', 'secops', 'passed', '9bcdcdda588965538727c8b1fd43abb777bb821f', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (32, 'released', 15, '2026-12-31 05:34:56.479819+00', 'qa', 'rejected', '9bcdcdda588965538727c8b1fd43abb777bb821f', '1fed7aaf48dbd387a5d538262d9f7e7546005467', '', '{}', 'QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.
It is broken.', NULL);
INSERT INTO rota.verdicts VALUES (33, 'released', 16, '2026-12-31 05:34:57.274572+00', 'secops', 'passed', '3ca6accee56c103ca5dbcc3c16586b341daf2b93', '', '', '{}', '', NULL);
INSERT INTO rota.verdicts VALUES (34, 'released', 16, '2026-12-31 05:34:57.277318+00', 'qa', 'rejected', '3ca6accee56c103ca5dbcc3c16586b341daf2b93', 'fbca98842930da4558f4d0aa4ed4b2b43c920c81', '', '{}', 'QA: `test ! -e broken || { echo It is broken.; false; }` exited with 1.
It is broken.', NULL);
SELECT pg_catalog.setval('rota.attempts_id_seq', 19, true);
SELECT pg_catalog.setval('rota.comments_id_seq', 2, true);
SELECT pg_catalog.setval('rota.events_id_seq', 231, true);
SELECT pg_catalog.setval('rota.junit_reports_id_seq', 1, false);
SELECT pg_catalog.setval('rota.outbox_id_seq', 177, true);
SELECT pg_catalog.setval('rota.tasks_position_seq', 24, true);
SELECT pg_catalog.setval('rota.verdicts_id_seq', 34, true);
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
