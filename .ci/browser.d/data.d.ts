// What src/reader/series.rs writes for the reader's scripts.

interface SeriesFile {
  path: string;
  /** The name of its pages. */
  id: string;
  /** The first and last lesson of each version. */
  spans: [number, number][];
}

declare const SERIES: {
  words: Record<string, string>;
  lessons: { folder: string; label: string; title: string }[];
  files: SeriesFile[];
};

/** For each lesson, the parts of its text. Only search loads it. */
declare const PASSAGES: { id: string; heading: string; text: string; code: string }[][];
