package cli

import (
	"fmt"
	"os"
	"regexp"
	"strings"

	"github.com/schedlint/schedlint/internal/files"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// checkOverwrite refuses to write over a file that the run has read. A run over a folder also reads its own earlier
// output there, so isEarlierOutput says which content may be replaced.
func (cmd *invocation) checkOverwrite(fs *files.FS, path string, isEarlierOutput func(*yamldoc.File) bool) error {
	if !fs.HasRead(path) && !cmd.isStdin(fs.Abs(path)) {
		return nil
	}
	if file, err := fs.Text(path); err == nil && (strings.TrimSpace(file.Text) == "" || isEarlierOutput(file)) {
		return nil
	}
	return fmt.Errorf("%s was not written, because the run reads that file: choose another name", path)
}

// isStdin reports whether the shell has redirected standard input from the file.
func (cmd *invocation) isStdin(path string) bool {
	stdin, isFile := cmd.Stdin.(*os.File)
	if !isFile {
		return false
	}
	stdinInfo, err := stdin.Stat()
	if err != nil || !stdinInfo.Mode().IsRegular() {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && os.SameFile(info, stdinInfo)
}

// reportSignature matches text that only a report has. It has one alternative for each format.
var reportSignature = regexp.MustCompile(
	`\A\{\s*"version": \d+,\s*"findings": \[` +
		`|\A\{\s*"\$schema": "[^"]*sarif[^"]*",[^\]]*"name": "schedlint"` +
		`|\A\[\s*(\]\s*\z|\{\s*"check_name": )` +
		`|\A<\?xml[^>]*>\s*<testsuites name="schedlint"` +
		`|\A(?i:<!doctype html>)[^{]*<meta name="generator" content="schedlint` +
		`|(?m:^)\d+ errors?, \d+ warnings? in \d+ pod templates? from .*\s*\z`)

// isReport reports whether a file is a report that schedlint wrote, in any format.
func isReport(file *yamldoc.File) bool { return reportSignature.MatchString(file.Text) }
