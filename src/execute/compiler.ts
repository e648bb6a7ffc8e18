/**
 * An engine spends a short life in many small functions, which every thread compiles anew. With V8's defaults that
 * takes longer than running them, on cores that the threads need. This changes the whole process, so it is only for
 * processes of our own, never for the library.
 */
export function compileSparingly(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  setFlagsFromString('--no-turbo-inlining');
  // Later versions have no such flag, and a quicker middle tier instead.
  if (process.versions.v8.startsWith('11.')) setFlagsFromString('--interrupt-budget=500000');
}
