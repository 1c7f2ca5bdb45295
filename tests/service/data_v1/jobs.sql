BEGIN TRANSACTION;
CREATE TABLE application_versions (
    version_id TEXT NOT NULL PRIMARY KEY,
    version_name TEXT NOT NULL UNIQUE,
    version_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL);
INSERT INTO "application_versions" VALUES('76a1fe10-09de-4488-9a28-46c95d5dfdaf','1',1798271792000,1798271792000,'fifofit');
CREATE TABLE dbos_migrations (version INTEGER NOT NULL PRIMARY KEY);
INSERT INTO "dbos_migrations" VALUES(142);
CREATE TABLE "durable_object_state" (
    "application_name" TEXT NOT NULL,
    "object_name" TEXT NOT NULL,
    "object_id" TEXT NOT NULL,
    "key" TEXT NOT NULL,
    "value" TEXT NOT NULL,
    "serialization" TEXT,
    "updated_at" INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY ("application_name", "object_name", "object_id", "key")
);
CREATE TABLE "external_objects" (
    "object_key" TEXT NOT NULL,
    "store_id" TEXT NOT NULL,
    "workflow_uuid" TEXT NOT NULL,
    "created_at" INTEGER NOT NULL,
    PRIMARY KEY ("store_id", "object_key")
);
CREATE TABLE fifofit_garbage (
	job TEXT NOT NULL, 
	due_at DOUBLE NOT NULL, 
	PRIMARY KEY (job)
);
CREATE TABLE fifofit_jobs (
	serial INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	id TEXT NOT NULL, 
	owner TEXT NOT NULL, 
	idempotency_key TEXT, 
	fingerprint TEXT NOT NULL, 
	name TEXT NOT NULL, 
	upload_name TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	options JSON NOT NULL, 
	depths JSON, 
	state TEXT NOT NULL, 
	revision INTEGER NOT NULL, 
	attempts INTEGER NOT NULL, 
	reused BOOLEAN NOT NULL, 
	worker TEXT, 
	run TEXT, 
	build TEXT, 
	progress JSON, 
	error JSON, 
	summary JSON, 
	artifacts JSON NOT NULL, 
	created_at DOUBLE NOT NULL, 
	started_at DOUBLE, 
	finished_at DOUBLE, 
	UNIQUE (owner, idempotency_key), 
	UNIQUE (id)
);
INSERT INTO "fifofit_jobs" VALUES(1,'e6a7d310266845668f929af1dbdba559','','sized','bfc233fbdc35b902d2e7481b455315d8ecd5c38b79fdf08557d8c9fe3800e60e','sized','increment.zip','size','{}','null','succeeded',5,1,0,'vm-20891-caca50f6','d027d301f842','69daabbf08cab479074d86d39b621e04529999ef3c370f4741d97310a6255fd5','null','null','{"verdict": "proven", "interval_cycles": 8, "total_bits": 48, "current_total_bits": 0}','["curves.json", "report.json"]',1.79827179116751098629e+09,1.79827179262383913998e+09,1.79827179511623048784e+09);
INSERT INTO "fifofit_jobs" VALUES(2,'73ee36d67e3a4ae7b6c743f3a6822096','','checked','ea48be8ff1c26184e4e180d6771faaab7e2ebf7bcca5f8afb200f0c405487127','checked','increment.zip','check','{}','[{"source": "s_axis", "target": "first.s_axis", "depth": 2}, {"source": "first.m_axis", "target": "second.s_axis", "depth": 2}, {"source": "second.m_axis", "target": "m_axis", "depth": 2}]','succeeded',3,1,0,'vm-20891-caca50f6','e0e6bc9d5cb3','69daabbf08cab479074d86d39b621e04529999ef3c370f4741d97310a6255fd5','null','null','{"verdict": "proven", "interval_cycles": 8, "total_bits": 48, "current_total_bits": 0}','["curves.json", "report.json"]',1.79827179520219540597e+09,1.79827179524216222757e+09,1.79827179686317181585e+09);
INSERT INTO "fifofit_jobs" VALUES(3,'27e8a838ac7a414c916fece6091acbc8','','cosimulated','66a35c523fc3ef3af979fa4b4dd709f4121ddd86477f72fbfe6410241ddd23ae','cosimulated','increment.zip','cosim','{"expected": {"m_axis": "wrong.hex"}}','[{"source": "s_axis", "target": "first.s_axis", "depth": 2}, {"source": "first.m_axis", "target": "second.s_axis", "depth": 2}, {"source": "second.m_axis", "target": "m_axis", "depth": 2}]','succeeded',3,1,0,'vm-20891-caca50f6','fb45e257bc19','69daabbf08cab479074d86d39b621e04529999ef3c370f4741d97310a6255fd5','null','null','{"verdict": "proven", "interval_cycles": 8, "total_bits": 48, "current_total_bits": 0}','["curves.json", "report.json"]',1798271796.94883,1.79827179705104255678e+09,1.79827179888990616794e+09);
INSERT INTO "fifofit_jobs" VALUES(4,'eaf2da8da2564717a01381471aae1966','','listed','9349ab9fc1bd2e7b7f772cffc16d2b304af1fd1234a7aeeafc7304a1cb2353dc','listed','listed.zip','size','{}','null','succeeded',4,1,0,'vm-20891-caca50f6','605d6a12baa3','69daabbf08cab479074d86d39b621e04529999ef3c370f4741d97310a6255fd5','null','null','{"verdict": "proven", "interval_cycles": 8, "total_bits": 0, "current_total_bits": 0}','["curves.json", "report.json"]',1.79827179900873804089e+09,1.79827179907763743402e+09,1.79827180092021012306e+09);
INSERT INTO "fifofit_jobs" VALUES(5,'66d4de232f954db49c5b76b1c907b4ef','','crashed','9f9abdb1ec29ddb1650b5918eab57d4e5b0dd45dd705e9a9bd6f86d561d43139','crashed','escaped.v','size','{"words": {"s_axis": 4}}','null','failed',3,1,0,'vm-20891-caca50f6','2ad60508da06','69daabbf08cab479074d86d39b621e04529999ef3c370f4741d97310a6255fd5','null','{"code": "parser-failed", "cause": "The parser stopped with status 1: Traceback (most recent call last):\n  File \"/opt/fifofit/sim/fifofit/toolchain/child_main.py\", line 15, in <module>\n    runpy.run_module(sys.argv.pop(1), run_name=\"__main__\", alter_sys=True)\n  File \"<frozen runpy>\", line 226, in run_module\n  File \"<frozen runpy>\", line 98, in _run_module_code\n  File \"<frozen runpy>\", line 88, in _run_code\n  File \"/opt/fifofit/sim/fifofit/readers/parse.py\", line 111, in <module>\n    answer(parse)\n  File \"/opt/fifofit/sim/fifofit/readers/opening.py\", line 113, in answer\n    (folder / \"result.json\").write_bytes(to_json(work(Path(sys.argv[1]), options, folder)))\n                                                 ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n  File \"/opt/fifofit/sim/fifofit/readers/parse.py\", line 39, in parse\n    design = hls.finished(read_design(sources, options, folder), sources)\n                          ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n  File \"/opt/fifofit/sim/fifofit/netlist/graph.py\", line 41, in read_design\n    return Reader(sources, options, pieces_folder).design()\n           ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\n  File \"/opt/fifofit/sim/fifofit/netlist/graph.py\", line 54, in __init__\n    self._check_parameters()\n  File \"/opt/fifofit/sim/fifofit/netlist/graph.py\", line 71, in _check_parameters\n    known = [p.name for p in self.instance.body.parameters if not p.isLocalParam]\n                             ^^^^^^^^^^^^^^^^^^\nAttributeError: ''NoneType'' object has no attribute ''body''\n", "place": "upload", "remedy": "Please report this, with the design if you can.", "fault": "service"}','null','[]',1.79827180096501851088e+09,1.79827180110418963429e+09,1.79827180268950700763e+09);
INSERT INTO "fifofit_jobs" VALUES(6,'2b32afb686d44adbbe8b5afddef9fd85','','45cd13ba3daa4aea85f8b722041e4761','9159cf0d90aca633b5aa1258081520960e289bb99063a3220e364324cd79934e','waiting','increment.zip','check','{"seed": 2}','[{"source": "s_axis", "target": "first.s_axis", "depth": 2}, {"source": "first.m_axis", "target": "second.s_axis", "depth": 2}, {"source": "second.m_axis", "target": "m_axis", "depth": 2}]','queued',0,0,0,NULL,NULL,NULL,NULL,NULL,NULL,'[]',1.7982718050914216041e+09,NULL,NULL);
CREATE TABLE fifofit_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT fifofit_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "fifofit_version" VALUES('1');
CREATE TABLE fifofit_workers (
	id TEXT NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	PRIMARY KEY (id)
);
CREATE TABLE notifications (
    message_uuid TEXT NOT NULL DEFAULT (hex(randomblob(16))) PRIMARY KEY,
    destination_uuid TEXT NOT NULL,
    topic TEXT,
    message TEXT NOT NULL,
    created_at_epoch_ms INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000), "serialization" TEXT DEFAULT NULL, "consumed" BOOLEAN NOT NULL DEFAULT FALSE, consumed_by_function_id INTEGER,
    FOREIGN KEY (destination_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE "operation_outputs" (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    function_name TEXT NOT NULL DEFAULT '',
    output TEXT,
    error TEXT,
    child_workflow_id TEXT,
    started_at_epoch_ms INTEGER,
    completed_at_epoch_ms INTEGER,
    serialization TEXT,
    application_name TEXT DEFAULT NULL,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    PRIMARY KEY (workflow_uuid, function_id)
);
CREATE TABLE queues (
    queue_id TEXT PRIMARY KEY DEFAULT (hex(randomblob(16))),
    name TEXT NOT NULL UNIQUE,
    concurrency INTEGER,
    worker_concurrency INTEGER,
    rate_limit_max INTEGER,
    rate_limit_period_sec REAL,
    priority_enabled BOOLEAN NOT NULL DEFAULT FALSE,
    partition_queue BOOLEAN NOT NULL DEFAULT FALSE,
    polling_interval_sec REAL NOT NULL DEFAULT 1.0,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
, "application_name" TEXT DEFAULT NULL, "partition_concurrency" INTEGER DEFAULT NULL, "partition_worker_concurrency" INTEGER DEFAULT NULL, "partition_rate_limit_max" INTEGER DEFAULT NULL, "partition_rate_limit_period_sec" REAL DEFAULT NULL);
INSERT INTO "queues" VALUES('EA8AB8621741B04C28956DE0B725E755','jobs',NULL,1,NULL,NULL,1,0,0.2,1798271790000,1798271804992,'fifofit',NULL,NULL,NULL,NULL);
CREATE TABLE streams (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    "offset" INTEGER NOT NULL, function_id INTEGER NOT NULL DEFAULT 0, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key, "offset"),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events (
    workflow_uuid TEXT NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid) 
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_events_history (
    workflow_uuid TEXT NOT NULL,
    function_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL, "serialization" TEXT DEFAULT NULL,
    PRIMARY KEY (workflow_uuid, function_id, key),
    FOREIGN KEY (workflow_uuid) REFERENCES workflow_status(workflow_uuid)
        ON UPDATE CASCADE ON DELETE CASCADE
);
CREATE TABLE workflow_input (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    inputs TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_input" VALUES('e6a7d310266845668f929af1dbdba559','{"namedArgs":{},"positionalArgs":["e6a7d310266845668f929af1dbdba559"]}',1798271791000);
INSERT INTO "workflow_input" VALUES('73ee36d67e3a4ae7b6c743f3a6822096','{"namedArgs":{},"positionalArgs":["73ee36d67e3a4ae7b6c743f3a6822096"]}',1798271795000);
INSERT INTO "workflow_input" VALUES('27e8a838ac7a414c916fece6091acbc8','{"namedArgs":{},"positionalArgs":["27e8a838ac7a414c916fece6091acbc8"]}',1798271796000);
INSERT INTO "workflow_input" VALUES('eaf2da8da2564717a01381471aae1966','{"namedArgs":{},"positionalArgs":["eaf2da8da2564717a01381471aae1966"]}',1798271799000);
INSERT INTO "workflow_input" VALUES('66d4de232f954db49c5b76b1c907b4ef','{"namedArgs":{},"positionalArgs":["66d4de232f954db49c5b76b1c907b4ef"]}',1798271800000);
INSERT INTO "workflow_input" VALUES('2b32afb686d44adbbe8b5afddef9fd85','{"namedArgs":{},"positionalArgs":["2b32afb686d44adbbe8b5afddef9fd85"]}',1798271805000);
CREATE TABLE workflow_output (
    workflow_uuid TEXT NOT NULL PRIMARY KEY,
    output TEXT,
    error TEXT,
    retention_timestamp INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000)
);
INSERT INTO "workflow_output" VALUES('e6a7d310266845668f929af1dbdba559','null',NULL,1798271795000);
INSERT INTO "workflow_output" VALUES('73ee36d67e3a4ae7b6c743f3a6822096','null',NULL,1798271796000);
INSERT INTO "workflow_output" VALUES('27e8a838ac7a414c916fece6091acbc8','null',NULL,1798271798000);
INSERT INTO "workflow_output" VALUES('eaf2da8da2564717a01381471aae1966','null',NULL,1798271800000);
INSERT INTO "workflow_output" VALUES('66d4de232f954db49c5b76b1c907b4ef','null',NULL,1798271802000);
CREATE TABLE workflow_schedules (
    schedule_id TEXT PRIMARY KEY,
    schedule_name TEXT NOT NULL UNIQUE,
    workflow_name TEXT NOT NULL,
    workflow_class_name TEXT,
    schedule TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'ACTIVE',
    context TEXT NOT NULL
, "last_fired_at" TEXT DEFAULT NULL, "automatic_backfill" BOOLEAN NOT NULL DEFAULT FALSE, "cron_timezone" TEXT DEFAULT NULL, "queue_name" TEXT DEFAULT NULL, "application_name" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL, "queue_partition_key" TEXT DEFAULT NULL);
CREATE TABLE workflow_status (
    workflow_uuid TEXT PRIMARY KEY,
    status TEXT,
    name TEXT,
    authenticated_user TEXT,
    assumed_role TEXT,
    authenticated_roles TEXT,
    request TEXT,
    output TEXT,
    error TEXT,
    executor_id TEXT,
    created_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    updated_at INTEGER NOT NULL DEFAULT (strftime('%s','now') * 1000),
    application_version TEXT,
    application_id TEXT,
    class_name TEXT DEFAULT NULL,
    config_name TEXT DEFAULT NULL,
    recovery_attempts INTEGER DEFAULT 0,
    queue_name TEXT,
    workflow_timeout_ms INTEGER,
    workflow_deadline_epoch_ms INTEGER,
    inputs TEXT,
    started_at_epoch_ms INTEGER,
    deduplication_id TEXT,
    priority INTEGER NOT NULL DEFAULT 0
, queue_partition_key TEXT, forked_from TEXT, "owner_xid" TEXT DEFAULT NULL, "parent_workflow_id" TEXT DEFAULT NULL, "serialization" TEXT DEFAULT NULL, "delay_until_epoch_ms" BIGINT DEFAULT NULL, "was_forked_from" BOOLEAN NOT NULL DEFAULT FALSE, "rate_limited" BOOLEAN NOT NULL DEFAULT FALSE, "completed_at" BIGINT, "attributes" TEXT, "schedule_name" TEXT, "debounce_deadline_epoch_ms" BIGINT DEFAULT NULL, "is_debounced" BOOLEAN NOT NULL DEFAULT FALSE, "application_name" TEXT DEFAULT NULL, "creator_xid" TEXT DEFAULT NULL, "suspend_key" TEXT DEFAULT NULL, "archive_pending" BOOLEAN DEFAULT NULL, "result_waiter_ids" TEXT DEFAULT NULL, "object_name" TEXT DEFAULT NULL, "object_id" TEXT DEFAULT NULL);
INSERT INTO "workflow_status" VALUES('e6a7d310266845668f929af1dbdba559','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-20891-caca50f6',1798271791000,1798271795000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798271792000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798271795000,'null',NULL,NULL,0,'fifofit','789cd53e-3c84-499c-9840-19b083d59742',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('73ee36d67e3a4ae7b6c743f3a6822096','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-20891-caca50f6',1798271795000,1798271796000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798271795000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798271796000,'null',NULL,NULL,0,'fifofit','885d5f66-d52f-4884-a354-aad1970aced3',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('27e8a838ac7a414c916fece6091acbc8','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-20891-caca50f6',1798271796000,1798271798000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798271797000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798271798000,'null',NULL,NULL,0,'fifofit','f47540e6-ba6b-4d11-bb6c-e1b21ed27724',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('eaf2da8da2564717a01381471aae1966','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-20891-caca50f6',1798271799000,1798271800000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798271799000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798271800000,'null',NULL,NULL,0,'fifofit','4357639b-38a0-4ab2-b068-764ff2f26b5f',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('66d4de232f954db49c5b76b1c907b4ef','SUCCESS','run_job',NULL,NULL,NULL,NULL,NULL,NULL,'vm-20891-caca50f6',1798271800000,1798271802000,'1',NULL,NULL,NULL,1,'jobs',NULL,NULL,NULL,1798271801000,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,1798271802000,'null',NULL,NULL,0,'fifofit','299c636b-a30e-49b3-8c5b-d6940cdead53',NULL,NULL,NULL,NULL,NULL);
INSERT INTO "workflow_status" VALUES('2b32afb686d44adbbe8b5afddef9fd85','ENQUEUED','run_job',NULL,NULL,NULL,NULL,NULL,NULL,NULL,1798271805000,1798271805000,'1',NULL,NULL,NULL,0,'jobs',NULL,NULL,NULL,NULL,NULL,0,NULL,NULL,NULL,NULL,'portable_json',NULL,0,0,NULL,'null',NULL,NULL,0,'fifofit','53f9fb00-fcb0-47a6-a46c-34d8ececc958',NULL,NULL,NULL,NULL,NULL);
CREATE INDEX ix_fifofit_jobs_state ON fifofit_jobs (state);
CREATE INDEX ix_fifofit_jobs_owner ON fifofit_jobs (owner, serial);
CREATE INDEX ix_fifofit_jobs_finished_at ON fifofit_jobs (finished_at);
CREATE INDEX ix_fifofit_jobs_fingerprint ON fifofit_jobs (fingerprint);
CREATE INDEX workflow_status_created_at_index ON workflow_status (created_at);
CREATE INDEX idx_workflow_topic ON notifications (destination_uuid, topic);
CREATE INDEX "idx_workflow_status_delayed" ON "workflow_status" ("delay_until_epoch_ms") WHERE status = 'DELAYED';
CREATE INDEX "idx_workflow_status_forked_from" ON "workflow_status" ("forked_from") WHERE "forked_from" IS NOT NULL;
CREATE INDEX "idx_workflow_status_parent_workflow_id" ON "workflow_status" ("parent_workflow_id") WHERE "parent_workflow_id" IS NOT NULL;
CREATE UNIQUE INDEX "uq_workflow_status_dedup_id" ON "workflow_status" ("queue_name", "deduplication_id") WHERE "deduplication_id" IS NOT NULL;
CREATE INDEX "idx_workflow_status_pending" ON "workflow_status" ("created_at") WHERE "status" = 'PENDING';
CREATE INDEX "idx_workflow_status_failed" ON "workflow_status" ("status", "created_at") WHERE "status" IN ('ERROR', 'CANCELLED', 'MAX_RECOVERY_ATTEMPTS_EXCEEDED');
CREATE INDEX "idx_workflow_status_rate_limited" ON "workflow_status" ("queue_name", "started_at_epoch_ms") WHERE "rate_limited" = TRUE;
CREATE INDEX "idx_workflow_status_completed_at" ON "workflow_status" ("completed_at") WHERE "completed_at" IS NOT NULL;
CREATE INDEX "idx_workflow_status_started_at" ON "workflow_status" ("started_at_epoch_ms") WHERE "started_at_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_workflow_status_schedule_name" ON "workflow_status" ("schedule_name") WHERE "schedule_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_owner_version"
    ON application_versions ("application_name", "version_name")
    WHERE "application_name" IS NOT NULL;
CREATE UNIQUE INDEX "uq_application_versions_unclaimed_version"
    ON application_versions ("version_name")
    WHERE "application_name" IS NULL;
CREATE INDEX idx_workflow_input_retention
    ON workflow_input (retention_timestamp);
CREATE INDEX idx_workflow_output_retention
    ON workflow_output (retention_timestamp);
CREATE INDEX idx_operation_outputs_retention
    ON operation_outputs (retention_timestamp);
CREATE INDEX "idx_workflow_status_in_flight_v2" ON "workflow_status" ("queue_name", "status", "priority", "created_at", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING');
CREATE INDEX "idx_workflow_status_partition_dequeue_v3" ON "workflow_status" ("queue_name", "status", "queue_partition_key", "priority", "created_at", "workflow_uuid", "application_name") WHERE "status" IN ('ENQUEUED', 'PENDING') AND "queue_partition_key" IS NOT NULL;
CREATE INDEX "idx_operation_outputs_completed_at_function_name_v2" ON "operation_outputs" ("completed_at_epoch_ms", "function_name", "application_name");
CREATE INDEX "idx_application_versions_timestamp" ON "application_versions" ("version_timestamp" DESC);
CREATE INDEX "idx_application_versions_owner_timestamp" ON "application_versions" ("application_name", "version_timestamp" DESC);
CREATE INDEX "idx_workflow_status_suspended" ON "workflow_status" ("delay_until_epoch_ms") WHERE "status" = 'SUSPENDED';
CREATE INDEX "idx_workflow_status_deadline_v2" ON "workflow_status" ("workflow_deadline_epoch_ms") WHERE "status" IN ('ENQUEUED', 'PENDING', 'DELAYED', 'SUSPENDED') AND "workflow_deadline_epoch_ms" IS NOT NULL;
CREATE INDEX "idx_external_objects_store_created_at" ON "external_objects" ("store_id", "created_at");
CREATE INDEX "idx_workflow_status_archive_pending" ON "workflow_status" ("application_name", "completed_at", "workflow_uuid") WHERE "archive_pending" IS TRUE;
CREATE INDEX "idx_workflow_status_object" ON "workflow_status" ("object_name", "created_at", "application_name") WHERE "object_name" IS NOT NULL;
CREATE INDEX "idx_workflow_status_object_id" ON "workflow_status" ("object_id", "created_at", "application_name") WHERE "object_id" IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('fifofit_jobs',6);
COMMIT;
