package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"a3s-action/internal/text"
	"a3s-action/runtime/internal/approval"
)

// approvalSchema wants an explicit yes: some clients accept a form without
// fields on their own.
const approvalSchema = `{"type":"object","properties":{"approve":{"type":"boolean","title":"Run the command","default":false}},"required":["approve"]}`

// messageWidth is what a client's dialog is taken to fit without wrapping.
const messageWidth = 80

// A fetcher gets one input from the client.
type fetcher func(context.Context, mcp.InputRequest) (mcp.InputResponse, error)

// sendRequest is the fetcher of the protocol versions before 2026-07-28.
//
//nolint:staticcheck // sampling is deprecated, and still the only way to a client's model
func sendRequest(ctx context.Context, session *mcp.ServerSession, input mcp.InputRequest) (mcp.InputResponse, error) {
	if sampling, ok := input.(*mcp.CreateMessageWithToolsParams); ok {
		return session.CreateMessageWithTools(ctx, sampling)
	}
	return session.Elicit(ctx, input.(*mcp.ElicitParams))
}

// A client is the judges behind one tool call.
type client struct {
	fetch  fetcher
	callID string
}

func (c client) meta(r approval.Request) mcp.Meta {
	meta := mcp.Meta{metaRunID: r.ID}
	if c.callID != "" {
		meta[metaCallID] = c.callID
	}
	return meta
}

func (c client) ask(ctx context.Context, r approval.Request, reason string) (bool, error) {
	meta := c.meta(r)
	meta["a3s/command"] = approval.Visible(r.Command)
	for key, value := range map[string]string{"a3s/cwd": r.Dir, "a3s/explanation": r.Explanation, "a3s/reason": reason} {
		meta[key] = text.OneLine(approval.Visible(value), 1000)
	}
	response, err := c.fetch(ctx, &mcp.ElicitParams{
		Meta:            meta,
		Mode:            "form",
		Message:         r.Question(reason).Render(messageWidth),
		RequestedSchema: json.RawMessage(approvalSchema),
	})
	if err != nil {
		return false, err
	}
	result, ok := response.(*mcp.ElicitResult)
	return ok && result.Action == "accept" && result.Content["approve"] == true, nil
}

//nolint:staticcheck // sampling is deprecated, and still the only way to a client's model
func (c client) assess(ctx context.Context, r approval.Request, system, prompt string) (string, error) {
	response, err := c.fetch(ctx, &mcp.CreateMessageWithToolsParams{
		Meta:         c.meta(r),
		SystemPrompt: system,
		Messages:     []*mcp.SamplingMessageV2{{Role: "user", Content: []mcp.Content{&mcp.TextContent{Text: prompt}}}},
		MaxTokens:    approval.RiskAnswerTokens,
	})
	if err != nil {
		return "", err
	}
	result, ok := response.(*mcp.CreateMessageWithToolsResult)
	if !ok {
		return "", fmt.Errorf("the client answered with %T", response)
	}
	var answer strings.Builder
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			answer.WriteString(part.Text)
		}
	}
	return answer.String(), nil
}
