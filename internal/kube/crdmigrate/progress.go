package crdmigrate

import "time"

// The stages of a migration, in order. One that has nothing to do is skipped.
const (
	// StageSettling gives every API server time to take up the new storage version.
	StageSettling = "Settling"
	// StageChecking looks at all objects in their converted form.
	StageChecking = "Checking"
	// StageRewriting stores each object in the storage version.
	StageRewriting = "Rewriting"
	// StageRepairing takes the versions that go out of managedFields.
	StageRepairing = "Repairing"
	// StageFinished follows the trimming of status.storedVersions.
	StageFinished = "Finished"
)

// Progress is how far a migration has come. The zero value starts one, and any earlier value resumes it safely.
type Progress struct {
	Stage string `json:"stage,omitempty"`
	// Done and Total count the objects of the current sweep. Total is an estimate until its last page.
	Done  int32 `json:"done,omitempty"`
	Total int32 `json:"total,omitempty"`

	// Basis identifies the CRD and the aim that the rest holds for.
	Basis string `json:"basis,omitempty"`
	// Since is when settling began, in Unix milliseconds.
	Since int64 `json:"since,omitempty"`
	// Sweep counts the finished sweeps over the objects.
	Sweep int `json:"sweep,omitempty"`
	// Continue is the token of the current page, and After the last finished object on it.
	Continue string `json:"continue,omitempty"`
	After    string `json:"after,omitempty"`
}

// Outcome is why Advance returned. Exactly one of Finished, Losses and Waiting is set, unless there is an error.
type Outcome struct {
	// Finished means that the desired CRD may now be applied.
	Finished bool
	// Losses are what rewriting the objects would cost, as sentences. None has been rewritten.
	Losses []string
	// Waiting completes a sentence that begins with the CRD's name.
	Waiting string
	// RetryAfter is when to call again. It is positive unless Finished.
	RetryAfter time.Duration
}
