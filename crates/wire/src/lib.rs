//! The protocol between the gateway, its hosts and its local clients.
