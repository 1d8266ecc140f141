package web

import (
	"cmp"
	"crypto/rand"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"footnote/adapters"
	"footnote/adapters/internal/message"
)

const uploadTimeout = 5 * time.Minute

// An upload is the reply to POST /files.
type upload struct {
	Conversation string   `json:"conversation"`
	Text         string   `json:"text"`
	Warnings     []string `json:"warnings"`
}

// handleUpload attaches the body to a conversation, as a file.
func handleUpload(c *call) error {
	name, conversation := c.r.URL.Query().Get("name"), c.r.URL.Query().Get("conversation")
	if name == "" {
		return invalid("Name the file, as in /files?name=targets.csv, and send its content as the body.")
	}
	if err := checkConversation(conversation); err != nil {
		return err
	}
	_ = http.NewResponseController(c.w).SetReadDeadline(time.Now().Add(uploadTimeout)) // else the server's own holds
	data, err := io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, c.flow.MaxFileBytes()))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return refuse(http.StatusRequestEntityTooLarge, "The file is larger than %d MB.", c.flow.MaxFileBytes()>>20)
	}
	if err != nil {
		return invalid("The file was cut short.")
	}
	e := c.event(cmp.Or(conversation, strings.ToLower(rand.Text())))
	e.Files = []adapters.Attachment{{Name: name, Data: data}}
	m, err := c.handle(e, false)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(m.Parts, func(part message.Part) bool { return part.Style == message.Body }) {
		return refuse(http.StatusUnprocessableEntity, "%s", m.Parts[0].Text)
	}
	return c.send(http.StatusOK, upload{Conversation: e.Place.Thread, Text: m.Parts[0].Text, Warnings: m.Warnings()})
}
