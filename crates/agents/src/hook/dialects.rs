//! How each client words its hooks. Places in a payload are JSON pointers.

use super::Moment::{self, After, Before, End, Start};

pub struct Dialect {
    pub client: &'static str,
    /// A payload has one of these, where its event doesn't tell the client.
    pub marks: &'static [&'static str],
    /// Each is an event's name, or a place that only that event's payload has.
    pub events: &'static [(&'static str, Moment)],
    /// Where the text goes after a tool.
    pub context: Shape,
    /// Where it goes at the end of a turn.
    pub reminder: Shape,
}

pub enum Shape {
    Plain,
    /// The text is in `field`, beside `fixed`, which is a JSON object.
    Top {
        field: &'static str,
        fixed: &'static str,
    },
    /// The same inside `hookSpecificOutput`, which also names the event.
    Specific {
        field: &'static str,
        fixed: &'static str,
    },
}

const CLAUDE_CODE: Dialect = Dialect {
    client: "Claude Code",
    marks: &[],
    events: &[
        ("SessionStart", Start),
        ("PreToolUse", Before),
        ("PostToolUse", After),
        ("PostToolUseFailure", After),
        ("Stop", End),
    ],
    context: Shape::Specific { field: "additionalContext", fixed: "{}" },
    reminder: Shape::Top { field: "reason", fixed: r#"{"decision":"block"}"# },
};

const COPILOT: Dialect = Dialect {
    client: "Copilot",
    context: Shape::Top { field: "additionalContext", fixed: "{}" },
    ..CLAUDE_CODE
};

/// The first that fits is taken.
pub const DIALECTS: &[Dialect] = &[
    Dialect {
        client: "Cline",
        marks: &["/hookName", "/clineVersion", "/workspaceRoots"],
        events: &[
            ("/postToolUse", After),
            ("/preToolUse", Before),
            ("TaskStart", Start),
            ("TaskResume", Start),
            ("/taskStart", Start),
        ],
        context: Shape::Top { field: "contextModification", fixed: r#"{"cancel":false}"# },
        reminder: Shape::Plain,
    },
    Dialect {
        client: "Windsurf",
        marks: &[],
        events: &[
            ("pre_write_code", Before),
            ("post_write_code", After),
            ("pre_run_command", Before),
            ("post_run_command", After),
        ],
        context: Shape::Plain,
        reminder: Shape::Plain,
    },
    Dialect {
        marks: &["/sessionId", "/toolName", "/stopReason", "/initialPrompt"],
        events: &[
            ("/toolResult", After),
            ("/toolArgs", Before),
            ("/stopReason", End),
            ("/source", Start),
        ],
        ..COPILOT
    },
    Dialect {
        client: "Cursor",
        marks: &[],
        events: &[
            ("sessionStart", Start),
            ("preToolUse", Before),
            ("postToolUse", After),
            ("stop", End),
        ],
        context: Shape::Top { field: "additional_context", fixed: "{}" },
        reminder: Shape::Top { field: "followup_message", fixed: "{}" },
    },
    Dialect {
        client: "Gemini CLI",
        events: &[("BeforeTool", Before), ("AfterTool", After), ("AfterAgent", End)],
        reminder: Shape::Top { field: "reason", fixed: r#"{"decision":"deny"}"# },
        ..CLAUDE_CODE
    },
    Dialect { client: "Codex", marks: &["/turn_id"], ..CLAUDE_CODE },
    // Copilot's command line, when its hooks are written as Claude Code's are.
    Dialect { marks: &["/tool_result", "/stop_reason"], ..COPILOT },
    // Copilot in VS Code. Gemini CLI's start looks the same, and takes no reply.
    Dialect {
        client: "Copilot or Gemini CLI",
        marks: &["/timestamp"],
        reminder: Shape::Specific { field: "reason", fixed: r#"{"decision":"block"}"# },
        ..CLAUDE_CODE
    },
    CLAUDE_CODE,
];

pub const EVENT: &[&str] =
    &["/hook_event_name", "/hookEventName", "/agent_action_name", "/hookName"];
pub const AGENT: &[&str] =
    &["/session_id", "/sessionId", "/conversation_id", "/trajectory_id", "/taskId"];
pub const FOLDER: &[&str] = &["/cwd", "/tool_info/cwd", "/workspace_roots/0", "/workspaceRoots/0"];
pub const TOOL: &[&str] = &[
    "/tool_name",
    "/toolName",
    "/preToolUse/toolName",
    "/postToolUse/toolName",
    "/agent_action_name",
];
pub const INPUT: &[&str] = &[
    "/tool_input",
    "/toolArgs",
    "/tool_info",
    "/preToolUse/parameters",
    "/postToolUse/parameters",
];
/// True or above zero once a hook has made the turn go on.
pub const CONTINUED: &[&str] = &["/stop_hook_active", "/loop_count"];

/// Keys of a tool's input, at any depth.
pub const FILE_KEYS: &[&str] =
    &["file_path", "filePath", "path", "absolutePath", "target_file", "files"];
pub const COMMAND_KEYS: &[&str] = &["command", "command_line", "commands", "cmd", "args"];
pub const PATCH_KEYS: &[&str] = &["command", "input", "patch"];

/// Every client's, in any letter case.
pub const EDIT_TOOLS: &[&str] = &[
    "apply_patch",
    "create",
    "create_file",
    "delete",
    "edit",
    "editFiles",
    "editor",
    "insert_edit_into_file",
    "MultiEdit",
    "multi_replace_string_in_file",
    "post_write_code",
    "pre_write_code",
    "replace",
    "replace_in_file",
    "replace_string_in_file",
    "StrReplace",
    "str_replace_editor",
    "write",
    "write_file",
    "write_to_file",
];
pub const SHELL_TOOLS: &[&str] = &[
    "bash",
    "exec",
    "exec_command",
    "execute_command",
    "post_run_command",
    "powershell",
    "pre_run_command",
    "run_commands",
    "run_in_terminal",
    "run_shell_command",
    "shell",
];
