// A proposed edit, and the verdicts that its hunks have got so far.
import type { FileState, Verdict } from "./messages";
import type { Hunks, ProposedFile, Side } from "./protocol";

export type File = ProposedFile & FileState;

/** Where the user asked, and so where the keyboard goes after a review. */
export type Origin = "editor" | "panel";

interface Listener {
  changed(files: FileState[]): void;
  /** Gets the accepted hunks if there are any. */
  decided(hunks?: Hunks): Promise<void>;
}

export class Proposal {
  readonly files: File[];

  constructor(
    files: ProposedFile[],
    readonly origin: Origin,
    private readonly listener: Listener,
  ) {
    this.files = files.map((file) => ({ ...file, verdicts: file.hunks.map(() => null) }));
    this.report();
  }

  get openHunks(): number {
    return this.files.flatMap((file) => file.verdicts).filter((given) => given === null).length;
  }

  /** The first file with an open hunk, where the preferred one comes before all others. It is -1 if there is none. */
  nextOpen(preferred = 0): number {
    return this.files[preferred]?.verdicts.includes(null) ? preferred : this.files.findIndex((file) => file.verdicts.includes(null));
  }

  /** Decides the hunks that are still open: of one file, or of all. */
  decideRest(verdict: Verdict, index?: number): void {
    for (const file of this.files.filter((_, i) => index === undefined || i === index)) {
      file.verdicts = file.verdicts.map((given) => given ?? verdict);
    }
    this.report();
  }

  decideHunk(verdict: Verdict | null, index: number, hunk: number): void {
    this.files[index]?.verdicts.splice(hunk, 1, verdict);
    this.report();
  }

  /** Hands the verdicts in. */
  conclude(): Promise<void> {
    const hunks = Object.fromEntries(this.files.map((file) => [file.path, file.verdicts.flatMap((given, i) => (given === "accept" ? i : []))]));
    return this.listener.decided(Object.values(hunks).flat().length > 0 ? hunks : undefined);
  }

  private report(): void {
    this.listener.changed(this.files.map((file) => ({ path: file.path, verdicts: [...file.verdicts] })));
  }
}

/** One side of the diff, and the line of each hunk in it. A hunk with a verdict is the same on both sides. */
export function compose(file: File, side: Side): { text: string; starts: number[] } {
  const lines = { before: file.before.split(/(?<=\n)/), after: file.after.split(/(?<=\n)/) };
  let shown: string[] = [];
  let done = 0;
  const starts = file.hunks.map((hunk, i) => {
    const from = file.verdicts[i] ? ({ accept: "after", reject: "before" } as const)[file.verdicts[i]] : side;
    const [start, count] = hunk[from];
    shown = shown.concat(lines.before.slice(done, hunk.before[0]), lines[from].slice(start, start + count));
    done = hunk.before[0] + hunk.before[1];
    return shown.length - count;
  });
  return { text: shown.concat(lines.before.slice(done)).join(""), starts };
}
