package answer

// A Diagnosis says why a question that got no answer would get none today.
type Diagnosis struct {
	// Cause is "missing", "denied" or "needs_model". It is empty once the question can be answered.
	Cause string
	// Missing is as in Answer.
	Missing []string
	// Database is the likeliest of those that the reviewer may see.
	Database string
}

// The causes.
const (
	CauseMissing    = "missing"
	CauseDenied     = "denied"
	CauseNeedsModel = "needs_model"
)
