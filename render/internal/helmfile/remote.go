package helmfile

import (
	"github.com/schedlint/schedlint/internal/model"
	"github.com/schedlint/schedlint/internal/redact"
	"github.com/schedlint/schedlint/internal/yamldoc"
)

// findRemote returns the copy on disk of what a URL names. It lists one that there is no copy of.
func (r reader) findRemote(written *yamldoc.Node, noun string) []string {
	r.unknowns.addUncertainty(model.Unchecked{
		Code: model.RemoteSource, Pos: written.Pos, Help: "keep a copy in the repository",
		Reason: "the " + noun + " " + redact.Strip(written.Text) + " is not on disk",
	})
	return nil
}
