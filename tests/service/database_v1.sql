-- Our tables at version 1, with two jobs. Later releases must open this as it is.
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
INSERT INTO "fifofit_jobs" VALUES(1,'949fc8f986f446b2a3ffed7dd47060bc','','924e10e69fee4ff9b5bf0404dc04cfb1','165d8dc22c6f183ccc7b1e78762409ad455c49b12359ba93ceb34a23f3e966f4','residual','residual.zip','size','{"top": "residual", "words": {"s_axis": 120}, "fifo": "generic", "min_depth": 2}','null','succeeded',4,1,0,'host-1-36ba5d5c','df129edc77be','39812685b9ae8c7a12a47d00156293d6f93f0dc64bb85c1f9a1a1dca275f3446','null','null','{"verdict": "proven", "interval_cycles": 154, "total_bits": 1440, "current_total_bits": 0}','["curves.json", "report.json"]',1.79822521588834595678e+09,1.79822521728051185605e+09,1.79822521936279678344e+09);
INSERT INTO "fifofit_jobs" VALUES(2,'74e3e6b04bc14fc48c0218fd891e9f83','','0b6edc0bef254de7b76de0fc94d76db8','01956ef6f61ecb5f9dfbf980d7f4bd8317a0da5b3dff9f8aedb1d65f43efa0b8','residual','residual.zip','size','{"top": "residual"}','null','failed',3,1,0,'host-1-36ba5d5c','870244e3e4cf','39812685b9ae8c7a12a47d00156293d6f93f0dc64bb85c1f9a1a1dca275f3446','null','{"code": "no-frame-size", "cause": "The design does not tell how many words make a frame on this input.", "place": "s_axis", "remedy": "Give --words s_axis=N, or `words` in fifofit.toml.", "fault": "design"}','null','[]',1.79822521943827652929e+09,1.7982252194872808456e+09,1.79822522089570665353e+09);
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
CREATE INDEX ix_fifofit_jobs_fingerprint ON fifofit_jobs (fingerprint);
CREATE INDEX ix_fifofit_jobs_owner ON fifofit_jobs (owner, serial);
CREATE INDEX ix_fifofit_jobs_state ON fifofit_jobs (state);
CREATE INDEX ix_fifofit_jobs_finished_at ON fifofit_jobs (finished_at);
