// Paints a match. The unit is a cell, and cell (3, 4) is centred on the point (3, 4).

import type { Backdrop, Body, Point, SceneFrame } from "../protocol";

/** Reads a custom property of the style sheet. */
export type Palette = (name: string) => string;

/** In a larger match only the watched agent's cone is drawn. */
const FEW = 48;
const TEAMS = 6;

export function teamColour(palette: Palette, team: number): string {
  return palette(`series-${team % TEAMS}`);
}

/** The map, at a pixel to a cell. */
export function ground({ rows }: Backdrop, palette: Palette): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement("canvas"), {
    width: rows[0]?.length ?? 1,
    height: rows.length || 1,
  });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  const colours: Record<string, string> = { "#": palette("wall"), ".": palette("floor"), "~": palette("mud") };
  for (const [y, row] of rows.entries()) {
    for (const run of row.matchAll(/(.)\1*/g)) {
      context.fillStyle = colours[run[1] ?? ""] ?? "";
      context.fillRect(run.index, y, run[0].length, 1);
    }
  }
  return canvas;
}

export class Painter {
  /** `zoom` is pixels to a cell. */
  constructor(
    private readonly context: CanvasRenderingContext2D,
    private readonly palette: Palette,
    private readonly zoom: number,
  ) {}

  backdrop(backdrop: Backdrop, map: HTMLCanvasElement): void {
    this.context.imageSmoothingEnabled = false;
    this.context.drawImage(map, -0.5, -0.5);
    for (const { name, low, high } of backdrop.places) {
      const area = new Path2D();
      area.rect(low[0] - 0.5, low[1] - 0.5, high[0] - low[0] + 1, high[1] - low[1] + 1);
      this.stroke(area, this.palette("faint"), 1, 0.6, [3, 3]);
      this.label(name, [(low[0] + high[0]) / 2, low[1] - 0.5], this.palette("faint"));
    }
  }

  still(backdrop: Backdrop, still: SceneFrame, watched: number): void {
    const colours = Array.from({ length: TEAMS }, (_, team) => teamColour(this.palette, team));
    const colour = (body: Body): string => colours[body[7] % TEAMS] ?? "";
    const isOpen = new Set(still.open);
    const shut = new Set(still.doors.filter((_, door) => !isOpen.has(door)).map(({ position }) => position.join()));
    const isWall = (x: number, y: number): boolean =>
      (backdrop.rows[y]?.[x] ?? "#") === "#" || (shut.size > 0 && shut.has(`${x},${y}`));
    for (const [id, body] of still.agents.entries()) {
      if (body[3] > 0 && (id === watched || still.agents.length <= FEW))
        this.fill(cone(body, isWall), colour(body), id === watched ? 0.2 : 0.05);
    }
    for (const [door, { position }] of still.doors.entries()) {
      const square = new Path2D();
      square.rect(position[0] - 0.45, position[1] - 0.45, 0.9, 0.9);
      this.fill(square, this.palette("warning"), isOpen.has(door) ? 0.25 : 1);
    }
    for (const { name, position } of still.items) {
      this.fill(disc(position, 0.22), this.palette("warning"));
      this.label(name, [position[0], position[1] - 0.3], this.palette("faint"));
    }
    for (const [id, { path }] of Object.entries(still.minds)) {
      const body = still.agents[Number(id)];
      if (body)
        this.stroke(line([[body[0], body[1]], ...path]), colour(body), Number(id) === watched ? 2 : 1, 0.8, [4, 3]);
    }
    for (const body of still.agents) this.body(body, colour(body));
    for (const { kind, from, to, radius } of still.effects) {
      this.stroke(
        kind === "Blow" || kind === "Shot" ? line([from, to]) : disc(from, radius),
        this.palette(kind === "Noise" ? "faint" : "bad"),
        2,
      );
    }
    this.watched(still, watched);
  }

  private body([x, y, heading, health, radius]: Body, colour: string): void {
    const shown = Math.max(radius, 2.5 / this.zoom);
    this.fill(disc([x, y], shown), colour, health > 0 ? 1 : 0.2);
    if (health <= 0 || radius * this.zoom < 3) return;
    this.stroke(
      line([
        [x, y],
        [x + Math.cos(heading) * radius, y + Math.sin(heading) * radius],
      ]),
      this.palette("floor"),
      1.5,
    );
    const top = y - radius - 3 / this.zoom;
    if (health < 1)
      this.stroke(
        line([
          [x - radius, top],
          [x - radius + 2 * radius * health, top],
        ]),
        this.palette("good"),
        2,
      );
  }

  private watched({ agents, minds }: SceneFrame, id: number): void {
    const [body, mind] = [agents[id], minds[id]];
    if (!body) return;
    const [at, ring]: [Point, number] = [[body[0], body[1]], body[4] + 5 / this.zoom];
    for (const foe of mind?.sees.flatMap((seen) => [agents[seen] ?? []]) ?? []) {
      this.stroke(line([at, [foe[0] ?? 0, foe[1] ?? 0]]), this.palette("bad"), 1, 0.6);
    }
    if (mind?.last_known) this.stroke(disc(mind.last_known, 0.4), this.palette("bad"), 1, 0.8, [2, 2]);
    this.stroke(disc(at, ring), this.palette("ink"), 2);
    this.label(mind?.actions.join(", ") ?? "", [at[0], at[1] - ring], this.palette("ink"));
  }

  private fill(path: Path2D, fillStyle: string, globalAlpha = 1): void {
    Object.assign(this.context, { fillStyle, globalAlpha }).fill(path);
  }

  private stroke(path: Path2D, strokeStyle: string, pixels: number, globalAlpha = 1, dashes: number[] = []): void {
    this.context.setLineDash(dashes.map((dash) => dash / this.zoom));
    Object.assign(this.context, { strokeStyle, globalAlpha, lineWidth: pixels / this.zoom }).stroke(path);
  }

  private label(text: string, [x, y]: Point, fillStyle: string): void {
    this.context.save();
    this.context.translate(x, y);
    this.context.scale(1 / this.zoom, 1 / this.zoom);
    Object.assign(this.context, {
      fillStyle,
      globalAlpha: 1,
      font: `11px ${this.palette("sans")}`,
      textAlign: "center",
    }).fillText(text, 0, -4);
    this.context.restore();
  }
}

function disc([x, y]: Point, radius: number): Path2D {
  const path = new Path2D();
  path.arc(x, y, Math.max(radius, 0), 0, 2 * Math.PI);
  return path;
}

function line(points: Point[]): Path2D {
  const path = new Path2D();
  for (const [x, y] of points) path.lineTo(x, y);
  return path;
}

/** What an agent can see, as far as the walls. */
function cone([x, y, heading, , , sight, degrees]: Body, isWall: (x: number, y: number) => boolean): Path2D {
  const rays = Math.ceil(degrees / 3) || 1;
  const rim = Array.from({ length: rays + 1 }, (_, ray): Point => {
    const angle = heading + ((ray / rays - 0.5) * degrees * Math.PI) / 180;
    const [dx, dy] = [Math.cos(angle), Math.sin(angle)];
    let reach = 0;
    while (reach < sight && !isWall(Math.round(x + dx * reach), Math.round(y + dy * reach))) reach += 0.2;
    return [x + dx * Math.min(reach, sight), y + dy * Math.min(reach, sight)];
  });
  return line([[x, y], ...rim]);
}
