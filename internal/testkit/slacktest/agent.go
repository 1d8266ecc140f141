package slacktest

import (
	"encoding/json"
	"net/http"
	"slices"
)

func (s webAPI) setStatus(r *http.Request) object {
	_, isTop := s.threads[r.FormValue("thread_ts")]
	if !isTop || !slices.Contains([]string{"active", "processing", "suspended", "closed"}, r.FormValue("status")) {
		return s.violation("invalid_arguments", r.Form)
	}
	s.statuses = append(s.statuses, r.FormValue("status"))
	return object{}
}

func (s webAPI) setPrompts(r *http.Request) object {
	var prompts []struct{ Title, Message string }
	if err := json.Unmarshal([]byte(r.FormValue("prompts")), &prompts); err != nil || len(prompts) == 0 || len(prompts) > 4 {
		return s.violation("invalid_arguments", r.Form)
	}
	s.prompts = nil
	for _, prompt := range prompts {
		s.prompts = append(s.prompts, prompt.Message)
	}
	return object{}
}

// AgentView returns the statuses that the bot has set, in order, and the
// prompts that it last suggested.
func (s *Server) AgentView() (statuses, prompts []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.statuses), slices.Clone(s.prompts)
}
