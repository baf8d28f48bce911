import * as vscode from "vscode";

/** The page's frame. Nothing of a run is in it: that arrives as messages, and is shown as text. */
export function pageHtml(webview: vscode.Webview, folder: vscode.Uri): string {
  const url = (file: string): string => webview.asWebviewUri(vscode.Uri.joinPath(folder, file)).toString();
  const own = webview.cspSource;
  const policy = `default-src 'none'; script-src ${own}; style-src ${own}; font-src ${own}; base-uri 'none'; form-action 'none'`;
  return `<!DOCTYPE html>
<html>
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="stylesheet" href="${url("main.css")}">
<script defer src="${url("main.js")}"></script>
</head>
<body></body>
</html>`;
}
