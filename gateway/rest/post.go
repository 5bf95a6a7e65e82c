package rest

import (
	"net/http"
	"strings"

	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/ingest"
	"tributary/internal/ceiling"
)

func postsData(r *http.Request) bool {
	return r.Method == http.MethodPost && strings.EqualFold(r.Header.Get("Command"), "data")
}

// postData stores a body through the mapping of its topic.
func (s *Service) postData(w http.ResponseWriter, r *http.Request, user access.User) {
	names := r.Header.Values("Topic")
	if len(names) != 1 || names[0] == "" || types.CheckEncoding(names[0]) != nil {
		fail(w, badRequest("data needs one header topic, in UTF-8").WithHint("get msg client lists the topics."))
		return
	}
	topic, err := s.Topic(names[0])
	if err != nil {
		fail(w, err)
		return
	}
	s.store(w, r, user, ceiling.TopicBodyBytes, func(body ingest.Body, receipt ingest.Receipt) (ingest.Result, error) {
		return topic.Store(r.Context(), ingest.Request{User: user, Body: body, Receipt: receipt})
	})
}
