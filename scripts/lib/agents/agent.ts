import type { Report } from '../../../mod/protocol.ts';
import type { Caller } from '../conversation/caller.ts';
import type { Draft } from '../conversation/draft.ts';
import type {
  Conversation,
  Entry,
  Point,
  Provider,
  ReadOptions,
  ToolCall,
  ToolResult,
  Transcript,
} from '../conversation/model.ts';
import type { PathMap } from '../git/worktree/paths.ts';
import type { Pane } from '../tmux/panes.ts';
import type { Launch } from '../tree/node.ts';
import type { Filing } from './filing.ts';
import type { HookProtocol } from './hook.ts';
import type { AgentSetup } from './setup.ts';
import type { Work } from './work.ts';

/** All that forkmux knows of one vendor's client. No code outside `agents/` asks which one it has. */
export interface Agent extends Transcripts, Client, Forking {
  /** For people: "Claude Code". */
  title: string;
  /** The program's name, and the variable that names another. */
  program: string;
  programVariable: string;
  /** What is typed before the name of one of our commands. */
  commandPrefix: string;
  /** How much of an id usually tells conversations apart. */
  shortIdLength: number;
  /** Absent for a client that runs no hooks. */
  hook?: HookProtocol;
  /** What `install` and `doctor` need, which no other command loads. */
  setup(): Promise<AgentSetup>;
}

/** Its conversations on disk. */
interface Transcripts {
  /** Every conversation. No file is opened. */
  transcripts(): ListedTranscript[];
  /** The folders that hold them all. */
  transcriptFolders(): string[];
  /** The file that holds a conversation's history. Undefined while it has none. */
  historyOf(id: string, cwd?: string): string | undefined;
  /** Reads a transcript at any path, plain or packed. */
  read(transcript: Transcript, options: ReadOptions): Promise<Conversation>;
  /** Writes a conversation as a file that `seed` takes. */
  write(draft: Draft, file: string): void;
  /** Whether a file that was archived with a transcript is the log of a subagent. */
  isSubagentLog?(name: string): boolean;
  /** The files that a call of its editing tools writes. */
  pathsEditedBy?(call: Entry & { kind: 'tool_call' }): string[];
  /** What forkmux has told its model, each with the offset at which the transcript has it. */
  lettersIn?(path: string, limit?: number): Promise<{ text: string; bytes: number }[]>;
  /** What a tool call wrote or ran. A call that was refused or failed to edit did nothing. */
  workOf?(call: ToolCall, result: ToolResult | undefined): Work;
  /** What a line of a transcript has in common with its copy in a fork, and with no other line. */
  recordKey?(line: string): string | undefined;
  /** What it reads by itself in one folder, each with its place in another. */
  memoryFiles?(from: string, to: string): [string, string][];
  /** For a client that files each conversation under a folder. Only those can be moved. */
  filing?: Filing;
}

/** Its running program. */
interface Client {
  /** The conversation that ran this process, if the client's variables name one. */
  caller(): Pick<Caller, 'conversation' | 'pane'> | undefined;
  /** Whether the client set a variable for its own children, so that a fork must not inherit it. */
  isOwnVariable(name: string, env: Record<string, string>): boolean;
  /** The variable that names its config folder, and so the account. */
  homeVariable?: string;
  /** The config folder that a transcript is in. */
  homeOf?(path: string): string | undefined;
  /** Variables that say whose account pays and where text goes. A fork takes these from its parent alone. */
  accountVariables?: RegExp;
  /** The conversations that are open now. */
  running(panes: Pane[]): Running[];
  /** `running` reads its state from the title of its pane, so the panes must be fresh. */
  tellsByTitle?: boolean;
  /**
   * Waits for its last message to reach its transcript. Gives where the history ends, if the
   * file cannot show that.
   */
  endOf?(running: Running, path: string): Promise<Point | undefined>;
  /** The id under which the conversation of this transcript went on, if it did under another. */
  continuedAs?(path: string): string | undefined;
  /** What the client calls a conversation, from the ends of its files alone. */
  titleOf?(id: string, path: string | undefined): string | undefined;
  /** Whether it works for another conversation, as the member of a team does. */
  isHelper?(running: Running): boolean;
  /** The arguments that end a conversation which runs in the background. */
  stopArguments?(job: string): string[];
  /** The conversation that the client itself branched this one from. */
  branchedFrom?(running: Running): string | undefined;
  /** The question on a screen that holds up the client's start. */
  dialogOn(screen: string): string | undefined;
  /** Whether a screen shows the client's prompt. */
  promptOn(screen: string): boolean;
  /** What is typed at the prompt and in sight. Undefined where a screen shows no prompt. */
  draftOn(screen: string): string | undefined;
}

/** Starting it. */
interface Forking {
  /** The model, effort, permissions and options that a conversation has now. */
  launchOf(evidence: Evidence): Launch;
  /** How much a launch allows without asking, and a launch that allows no more than that. */
  freedomOf(launch: Launch): Freedom;
  launchWithin(freedom: Freedom): Launch;
  /** A launch with what the user asked for. Throws on a permission mode that the client lacks. */
  withChoices(launch: Launch, asked: Pick<Launch, 'model' | 'permissionMode'>): Launch;
  /** Stores the history that a new conversation starts from. It may choose another id. */
  seed(fork: Seed): Promise<{ id: string; point?: Point; undo(): unknown }>;
  /** For a client whose transcript can be behind its screen while its hook runs. */
  seedCheck?: SeedCheck;
  /** Puts in place what the client must find as it opens a seed, and takes it away once it has. */
  beforeStart?(start: Start): Promise<void>;
  afterStart?(id: string): void;
  /** The arguments that open a conversation, be it seeded, begun or empty. */
  argumentsOf(start: Start): string[];
  /** The arguments of its own way to fork, with none of forkmux in it. */
  nativeFork(transcript: Transcript, cwd?: string): string[];
  /** The arguments for one answer to standard input, with the fewest tools and no transcript. */
  headless(launch: Launch): string[];
  /** The names of the files and folders that it reads in a project, which a worktree needs even if git ignores them. */
  projectFiles?: string[];
  /** Those that it also reads in the folders above a project. */
  instructionFiles?: string[];
  /** A launch for a worktree of the parent's checkout. By default, the paths in its options are moved. */
  inWorktree?(launch: Launch, move: WorktreeMove): Promise<Launch>;
  /** The options that let it read one file outside its project, if it needs any. */
  readAccessTo?(path: string): string[];
}

/** From a parent's checkout into a fork's worktree. */
export interface WorktreeMove {
  paths: PathMap;
  /** The folders in which the fork and its parent work. */
  cwd: string;
  parentCwd: string;
  /** Tells the user. */
  note(text: string): void;
}

export interface ListedTranscript extends Transcript {
  /** Holds its subagents' logs, which can grow while the transcript does not. */
  subagentFolder?: string;
}

export interface SeedCheck {
  /** Notes that a fork's seed was taken inside its parent's hook. */
  mark(id: string, parent: Transcript & { cwd: string }, prompt: string | undefined): void;
  isMarked(id: string): boolean;
  /** Undefined if the seed is right, as it nearly always is. */
  check(id: string): Promise<TrueHistory | undefined>;
  /** Waits until a transcript has caught up with a hook, and gives its length at that point. */
  lengthAfter(run: HookRun): Promise<number | undefined>;
}

/** One run of a conversation's hook. */
export interface HookRun {
  parent: { id: string; cwd: string };
  /** The hook's process, and when it started. */
  hook: number;
  since: number;
  /** How much of the conversation's own file had been written. */
  bytes: number;
}

/** A parent's history as it really was when it was forked. */
export interface TrueHistory {
  parent: { id: string };
  /** Absent if it had been rewound to its start. */
  history?: { path: string; bytes: number };
  /** The fork's first prompt, to be given again. */
  prompt?: string;
}

/** A program that runs agents in threads of its own. The agent's transcript holds the conversation. */
export interface FrontEnd {
  title: string;
  /** Those whose id starts so, in any case. */
  threads(prefix: string): Promise<Thread[]>;
  /** Its own copy of what was said, which has no tool calls. */
  messages(id: string): Promise<Entry[]>;
}

export interface Thread {
  id: string;
  title: string | undefined;
  cwd: string | undefined;
  model: string | undefined;
  /** The front end's name for the agent. */
  driver: string | undefined;
  provider: Provider | undefined;
  nativeId: string | undefined;
}

/** Permissions in terms that carry from one agent to another. */
export type Freedom = 'read' | 'ask' | 'edit' | 'all';

export interface Running {
  provider: Provider;
  id: string;
  pid: number;
  /** Names the process for good, as a pid does not. */
  process: string;
  cwd: string;
  state: 'idle' | 'busy' | 'waiting';
  /** What it waits for. */
  detail?: string;
  /** A name that the user gave it. */
  name?: string;
  /** Milliseconds since the epoch. */
  startedAt: number;
  changedAt: number;
  /** The user gave it that name. Otherwise the client may have made it up. */
  isNamedByUser?: boolean;
  /** Where the client runs it apart from any terminal: the client's name for that job. */
  background?: string;
  /** The process that shows such a job in a terminal. */
  terminal?: number;
  /** Only where our mod runs in it. */
  report?: Report;
}

export interface Evidence {
  history?: string;
  running?: Running;
  /** What its pane shows. */
  screen?: string;
  /** What its own hook was told. */
  told?: Caller['conversation'];
  /** How forkmux last started it. */
  stored?: Launch;
  /** Its process is the one that forkmux started so. */
  isAsStored?: boolean;
}

export interface Seed {
  id: string;
  name?: string;
  cwd: string;
  launch: Launch;
  env: Record<string, string>;
  /** The path of the client. */
  program: string;
  /** Absent for a fork of a conversation in which nothing has been said. */
  history?: Transcript;
  /** By default, the end. */
  point?: Point;
}

export interface Start {
  id: string;
  name?: string;
  cwd: string;
  launch: Launch;
  prompt?: string;
  /** For a dry run: answer as if `seed` had stored a history. */
  seeded?: boolean;
  /** The same, as if it had a transcript of its own already. */
  written?: boolean;
}
