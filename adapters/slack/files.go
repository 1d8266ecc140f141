package slack

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"footnote/adapters"
	"footnote/adapters/internal/download"
)

var fileHosts = []string{"files.slack.com", "files.slack-gov.com"}

var errNoFileScope = errors.New("its download was refused; whoever runs me should add the scope files:read and reinstall the app")

// A sharedFile is a file of a message. From another company, it has only an ID.
type sharedFile struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Size        int64  `json:"size"`
	URL         string `json:"url_private"`
	DownloadURL string `json:"url_private_download"`
}

func attachments(files []sharedFile) (all []adapters.Attachment) {
	for _, f := range files {
		all = append(all, adapters.Attachment{ID: f.ID, Name: f.Name, Size: f.Size, URL: cmp.Or(f.DownloadURL, f.URL)})
	}
	return all
}

// Complete implements adapters.Completer.
func (a *Adapter) Complete(ctx context.Context, file adapters.Attachment) (adapters.Attachment, error) {
	info, _, _, err := a.api.GetFileInfoContext(ctx, file.ID, 0, 0)
	if refused(err) {
		return file, errNoFileScope
	}
	if err != nil {
		return file, errors.New("its details could not be fetched; please attach it again")
	}
	return adapters.Attachment{ID: info.ID, Name: info.Name, Size: int64(info.Size), URL: cmp.Or(info.URLPrivateDownload, info.URLPrivate)}, nil
}

// Download implements adapters.Downloader.
func (a *Adapter) Download(ctx context.Context, file adapters.Attachment, limit int64) ([]byte, error) {
	client := download.Client{Hosts: fileHosts, APIURL: a.config.APIURL, Token: a.config.BotToken}
	data, mediaType, err := client.Get(ctx, file.URL, limit)
	// Without the scope, Slack sends its login page in place of the file.
	isLoginPage := err == nil && strings.HasPrefix(mediaType, "text/html") && int64(len(data)) != file.Size
	if isLoginPage || errors.Is(err, download.ErrRefused) {
		return nil, errNoFileScope
	}
	return data, err
}
