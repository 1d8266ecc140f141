package agent

import "footnote/internal/redact"

// hideSecrets takes secrets out of the words that came from servers, which may quote
// a key or a password back.
func hideSecrets(a *Answer, secrets redact.Secrets) {
	a.Text, a.Why = secrets.Hide(a.Text), secrets.Hide(a.Why)
	for _, sentences := range [][]string{a.Warnings, a.Options} {
		for i := range sentences {
			sentences[i] = secrets.Hide(sentences[i])
		}
	}
	for i := range a.Trace {
		step := &a.Trace[i]
		step.Input, step.Output, step.Error = secrets.Hide(step.Input), secrets.Hide(step.Output), secrets.Hide(step.Error)
		for j := range step.Prompt {
			step.Prompt[j].Content = secrets.Hide(step.Prompt[j].Content)
		}
	}
}
