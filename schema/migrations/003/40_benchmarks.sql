-- A benchmark's case is a row of _kernels; see gpu::Case. These columns are NULL for a kernel.
ALTER TABLE _kernels ADD COLUMN benchmark TEXT;
ALTER TABLE _kernels ADD COLUMN unit TEXT;
ALTER TABLE _kernels ADD COLUMN better INTEGER;  -- profdb::Better
ALTER TABLE _kernels ADD COLUMN program TEXT;

CREATE TABLE _kernel_parameters (
  kernel_id INTEGER NOT NULL REFERENCES _kernels ON DELETE CASCADE,
  position  INTEGER NOT NULL,
  name      TEXT NOT NULL,
  value     NUMERIC NOT NULL,
  PRIMARY KEY (kernel_id, position)
) WITHOUT ROWID;

-- Where the reader of a file knew it.
ALTER TABLE _metric_names ADD COLUMN better INTEGER;
