//! MCP over HTTP and stdio, routing and access.
