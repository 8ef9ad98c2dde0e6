// The images that wait to go with the next question.
import type { Image } from "../src/protocol";
import { element, icon, iconButton } from "./dom";

const types = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const maxBytes = 5 << 20;
const maxImages = 8;

export class Images {
  readonly element = element("span", "images");
  private readonly chooser = element("input", { type: "file", accept: types.join(), multiple: true, hidden: true });
  private readonly refusal = element("span", { className: "refusal", role: "alert" });
  private readonly attached = new Map<HTMLElement, Promise<Image>>();
  private earlier: HTMLElement[] = [];

  constructor() {
    this.element.append(this.chooser, this.refusal);
    this.chooser.onchange = () => {
      this.add(this.chooser.files);
      this.chooser.value = "";
    };
  }

  choose(): void {
    this.chooser.click();
  }

  add(files?: FileList | null): void {
    this.refusal.textContent = "";
    for (const file of files ?? []) {
      if (!types.includes(file.type)) this.refusal.append(`${file.name} is not a PNG, JPEG, GIF or WebP image. `);
      else if (file.size > maxBytes) this.refusal.append(`${file.name} is larger than 5 MB. `);
      else if (this.attached.size === maxImages) this.refusal.append(`${file.name} is one more than the ${maxImages} that a question takes. `);
      else this.attach(file);
    }
  }

  /** Lists the images of a question that is being edited. */
  addEarlier(names: string[]): void {
    this.earlier = names.map((name, i) => this.addChip(icon("file-media"), name, Promise.resolve({ name, earlier: i + 1 })));
  }

  removeEarlier(): void {
    for (const chip of this.earlier.splice(0)) this.remove(chip);
  }

  take(): Promise<Image[]> {
    const images = Promise.all(this.attached.values());
    for (const chip of this.attached.keys()) this.remove(chip);
    this.refusal.textContent = "";
    return images;
  }

  private attach(file: File): void {
    const preview = element("img", { alt: "" });
    const reader = new FileReader();
    const read = new Promise<Image>((resolve) => {
      reader.onloadend = () => {
        preview.src = typeof reader.result === "string" ? reader.result : ""; // the server refuses an empty image by its name
        resolve({ name: file.name, data: preview.src.split(",")[1] ?? "" });
      };
    });
    reader.readAsDataURL(file);
    this.addChip(preview, file.name, read);
  }

  private addChip(picture: HTMLElement, name: string, image: Promise<Image>): HTMLElement {
    const chip = element("span", "chip", picture, element("span", {}, name));
    chip.append(iconButton("close", `Remove ${name}`, () => this.remove(chip)));
    this.refusal.before(chip);
    this.attached.set(chip, image);
    return chip;
  }

  private remove(chip: HTMLElement): void {
    this.attached.delete(chip);
    chip.remove();
  }
}
