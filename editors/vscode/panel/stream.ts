// A stretch of the answer or of the reasoning. Reasoning is not drawn until it is unfolded.
import { fold, icon } from "./dom";
import { linkPlaces } from "./links";
import { Markdown } from "./markdown";

export class Stream {
  readonly element: HTMLElement;
  private readonly markdown: Markdown;
  text = "";
  private shown: boolean;
  private ended = false;

  /** The paths are those of the turn's slices, which complete a file name that lacks its folders. */
  constructor(
    readonly type: "text" | "reasoning",
    private readonly root: string,
    private readonly paths: string[],
  ) {
    this.markdown = new Markdown(root);
    this.shown = type === "text";
    this.element = this.shown ? this.markdown.element : fold("step reasoning", [icon("lightbulb"), "Reasoning"], () => this.unfold());
  }

  append(text: string): void {
    this.text += text;
    if (this.shown) this.markdown.append(text);
  }

  end(): void {
    this.ended = true;
    if (!this.shown) return;
    this.markdown.linkReferences(this.text);
    void linkPlaces(this.markdown.element, { text: this.text, root: this.root, paths: this.paths });
  }

  private unfold(): HTMLElement {
    this.shown = true;
    this.markdown.append(this.text);
    if (this.ended) this.end();
    return this.markdown.element;
  }
}
