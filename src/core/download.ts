/** A file on a web server. */
export interface Download {
  /** `${NAME}` in it is expanded, and is recorded unexpanded. */
  url: string;
  sha256?: string;
  /** How long the server may stay silent before the attempt is given up. */
  stallSeconds?: number;
  /** For a web service: the headers of its answer to keep. Its refusals are quoted too, so the URL must hold no secret. */
  serviceHeaders?: readonly string[];
}

/** Where a download's content should go. */
export interface Delivery {
  folder: string;
  /** Default: the last part of the URL's path. */
  name?: string;
  /** Unpacks a gz, zip or tar file, to at most `mostBytes`. */
  extract?: boolean;
  mostBytes?: number;
}

/** Where a file came from, and what it was. */
export interface Provenance {
  url: string;
  sha256: string;
  bytes: number;
  fetchedAt: string;
  etag?: string;
  lastModified?: string;
  headers?: Record<string, string | undefined>;
}
