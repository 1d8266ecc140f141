package openai

import (
	"context"
	"encoding/json"
	"net/http"
)

// ShutdownDate returns the day on which the server says that it will stop serving
// the model, as 2006-01-02. It is "" if the server does not say.
func (m *Model) ShutdownDate(ctx context.Context) string {
	ctx, cancel := context.WithTimeout(ctx, m.server.Timeout)
	defer cancel()
	// go-openai's ListModels drops the field.
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, m.config.BaseURL+"/models", nil)
	if err != nil {
		return ""
	}
	if m.server.APIKey != "" {
		req.Header.Set("Authorization", "Bearer "+m.server.APIKey)
	}
	resp, err := m.config.HTTPClient.Do(req)
	if err != nil {
		return ""
	}
	defer resp.Body.Close()
	var list struct {
		Data []struct {
			ID           string `json:"id"`
			ShutdownDate string `json:"shutdown_date"`
		} `json:"data"`
	}
	_ = json.NewDecoder(resp.Body).Decode(&list) // many servers have no such list
	for _, model := range list.Data {
		if model.ID == m.server.Name {
			return model.ShutdownDate
		}
	}
	return ""
}
