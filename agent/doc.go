// Package agent answers questions: it decides where to look, gathers evidence
// from databases and documents, and words an answer that code has checked.
package agent
