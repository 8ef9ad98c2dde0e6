// This file only keeps Go's ./... out of node_modules, which holds Go files.
module aiserve/editors/vscode
