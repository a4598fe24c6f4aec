package report

// Since says with which git revision a run was compared, and counts the findings that are therefore not reported.
type Since struct {
	// Revision is as the user gave it.
	Revision string `json:"revision"`
	// Commit is the hash of the commit that was checked as the old side. It is "" if nothing is committed yet.
	Commit string `json:"commit"`
	// Existing counts the findings that were there already, and are no worse.
	Existing int `json:"existing"`
	// Mended counts the findings that were there, and are gone.
	Mended int `json:"mended"`
}
