package discord

import (
	"context"

	"footnote/adapters"
	"footnote/adapters/internal/download"
)

var fileHosts = []string{"cdn.discordapp.com", "media.discordapp.net"}

type attachment struct {
	ID, Filename, URL string
	Size              int64
}

func attachments(files ...attachment) (all []adapters.Attachment) {
	for _, f := range files {
		all = append(all, adapters.Attachment{ID: f.ID, Name: f.Filename, Size: f.Size, URL: f.URL})
	}
	return all
}

// Download implements adapters.Downloader. The address is signed, so no token goes with it.
func (a *Adapter) Download(ctx context.Context, file adapters.Attachment, limit int64) ([]byte, error) {
	data, _, err := download.Client{Hosts: fileHosts, APIURL: a.config.APIURL}.Get(ctx, file.URL, limit)
	return data, err
}
