/** Ends a process of ours once its output is out, even if a plug-in has left a timer or a socket open. */
export function exitWhenFlushed(): void {
  setTimeout(() => process.stdout.write('', () => process.exit()), 100).unref();
}
