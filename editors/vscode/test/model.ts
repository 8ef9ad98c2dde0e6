// A model on loopback whose replies a test gives one by one, so that each arrives in the middle of what the user is doing.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { eventually } from "./editor";

export const key = "the-right-key-0123";

const lastChunk = "data: [DONE]\n\n";

function chunkOf(delta: object, finish?: string): string {
  return `data: ${JSON.stringify({ choices: [{ index: 0, delta, finish_reason: finish }] })}\n\n`;
}

export class Model {
  readonly bodies: string[] = [];
  /** While this is set, it answers every request at once. */
  standingAnswer?: string;
  private readonly waiting: { body: string; response: ServerResponse }[] = [];
  private readonly server = createServer((request, response) => void this.receive(request, response));

  async listen(): Promise<string> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    return `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1`;
  }

  /** Each of these answers the next request, and gives that request's body. */
  say(content: string): Promise<string> {
    return this.stream({ content }, "stop");
  }

  call(name: string, parameters: object): Promise<string> {
    const call = { index: 0, id: `call-${this.bodies.length}-${Date.now()}`, type: "function", function: { name, arguments: JSON.stringify(parameters) } };
    return this.stream({ tool_calls: [call] }, "tool_calls");
  }

  edit(...edits: [path: string, old: string, replacement: string][]): Promise<string> {
    return this.call("edit", { edits: edits.map(([path, old, replacement]) => ({ path, old, new: replacement })) });
  }

  /** Begins an answer, and gives the function that ends it. */
  async begin(content: string): Promise<(rest: string) => void> {
    await this.asked();
    const response = this.waiting[0]?.response;
    response?.writeHead(200, { "Content-Type": "text/event-stream" }).write(chunkOf({ content }));
    return (rest) => {
      this.forget(response);
      response?.end(chunkOf({ content: rest }, "stop") + lastChunk);
    };
  }

  fail(status: number, message: string): Promise<string> {
    return this.reply(status, "application/json", JSON.stringify({ error: { message } }));
  }

  /** Waits until a request has no reply yet. */
  async asked(): Promise<void> {
    await eventually(() => {
      if (this.waiting.length === 0) throw new Error("The model has not been asked.");
    });
  }

  /** Waits until every request has been answered or given up. */
  async idle(): Promise<void> {
    await eventually(() => {
      if (this.waiting.length > 0) throw new Error("The model is still being asked.");
    });
  }

  private stream(delta: object, finish: string): Promise<string> {
    return this.reply(200, "text/event-stream", chunkOf(delta, finish) + lastChunk);
  }

  private async reply(status: number, type: string, content: string): Promise<string> {
    await this.asked();
    const next = this.waiting[0];
    this.forget(next?.response);
    next?.response.writeHead(status, { "Content-Type": type }).end(content);
    return next?.body ?? "";
  }

  private forget(response?: ServerResponse): void {
    const index = this.waiting.findIndex((each) => each.response === response);
    if (index >= 0) this.waiting.splice(index, 1);
  }

  private async receive(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const body = await text(request);
    if (request.headers.authorization !== `Bearer ${key}`) {
      response.writeHead(401).end('{"error":{"message":"Wrong key"}}');
    } else if (request.url === "/v1/models") {
      response.end('{"data":[{"id":"first","max_model_len":128000},{"id":"second","max_model_len":128000}]}');
    } else if (request.url === "/v1/chat/completions") {
      this.bodies.push(body);
      this.waiting.push({ body, response });
      response.on("close", () => this.forget(response));
      if (this.standingAnswer) await this.say(this.standingAnswer);
    } else {
      response.writeHead(404).end();
    }
  }
}
