//! Tools for the debugger.

mod breakpoint;
mod changes;
mod clear_all_breakpoints;
mod continue_execution;
mod delete_breakpoint;
mod entry;
mod evaluate_expression;
mod get_call_stack;
mod get_debugger_state;
mod get_program_output;
mod get_variable_detail;
pub mod java;
mod launch_json;
mod list_breakpoints;
mod list_local_variables;
mod outcome;
mod pause_execution;
mod program;
mod request;
mod scope;
mod scripts;
mod set_breakpoint;
mod start_debugging;
mod step;
mod stop_debugging;
mod stop_report;
mod view;
mod wording;

use crate::Entry;

pub const TOOLS: &[Entry] = &[
    Entry::of::<get_debugger_state::GetDebuggerState>(),
    Entry::of::<start_debugging::StartDebugging>(),
    Entry::of::<set_breakpoint::SetBreakpoint>(),
    Entry::of::<list_breakpoints::ListBreakpoints>(),
    Entry::of::<delete_breakpoint::DeleteBreakpoint>(),
    Entry::of::<clear_all_breakpoints::ClearAllBreakpoints>(),
    Entry::of::<continue_execution::ContinueExecution>(),
    Entry::of::<step::StepInto>(),
    Entry::of::<step::StepOver>(),
    Entry::of::<step::StepOut>(),
    Entry::of::<pause_execution::PauseExecution>(),
    Entry::of::<stop_debugging::StopDebugging>(),
    Entry::of::<get_call_stack::GetCallStack>(),
    Entry::of::<list_local_variables::ListLocalVariables>(),
    Entry::of::<evaluate_expression::EvaluateExpression>(),
    Entry::of::<get_variable_detail::GetVariableDetail>(),
    Entry::of::<get_program_output::GetProgramOutput>(),
];
