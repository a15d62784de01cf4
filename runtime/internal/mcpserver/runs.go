package mcpserver

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"a3s-action/runtime/internal/shell"
)

const (
	runsURI     = "a3s://shell/runs"
	runsVersion = 1

	maxOutputBytes = 8 << 20
	// maxUnsent is how many changes wait for a slow client. Past it they are
	// dropped: the notifications ahead of them still make it read the resource.
	maxUnsent = 4096
)

// publishRuns offers the runs and their output as resources, and notifies
// subscribers of each change of state until ctx ends.
func publishRuns(ctx context.Context, sdk *mcp.Server, manager *shell.Manager) {
	sdk.AddResource(&mcp.Resource{URI: runsURI, Name: "runs", MIMEType: "application/json", Description: "Every shell command and its state."},
		func(context.Context, *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			runs, err := json.Marshal(map[string]any{"version": runsVersion, "runs": manager.Runs()})
			return contents(string(runs)), err
		})
	sdk.AddResourceTemplate(&mcp.ResourceTemplate{URITemplate: runsURI + "/{id}/output", Name: "output", MIMEType: "text/plain", Description: "All that a command printed."},
		func(_ context.Context, request *mcp.ReadResourceRequest) (*mcp.ReadResourceResult, error) {
			id := strings.TrimSuffix(strings.TrimPrefix(request.Params.URI, runsURI+"/"), "/output")
			output, err := manager.Output(id, maxOutputBytes)
			return contents(output), err
		})

	changes := make(chan shell.Info, maxUnsent)
	manager.Observe(func(run shell.Info) {
		select {
		case changes <- run:
		default:
		}
	})
	go func() {
		for {
			select {
			case run := <-changes:
				// It only fails for a client that is gone.
				_ = sdk.ResourceUpdated(ctx, &mcp.ResourceUpdatedNotificationParams{URI: runsURI, Meta: mcp.Meta{metaRun: run}})
			case <-ctx.Done():
				return
			}
		}
	}()
}

func contents(text string) *mcp.ReadResourceResult {
	return &mcp.ReadResourceResult{Contents: []*mcp.ResourceContents{{Text: text}}}
}

func subscribe(_ context.Context, request *mcp.SubscribeRequest) error {
	if request.Params.URI != runsURI {
		return mcp.ResourceNotFoundError(request.Params.URI)
	}
	return nil
}
