package peer

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

// addresseeKey ends in -bin so that a name may have any characters.
const addresseeKey = "to-bin"

// To gives a context whose calls only the node of that name will take. An address from the ledger is not enough: while its
// node is away another may come to listen there, as containers do, and would answer with its own rows. Such a call is Unreachable.
func To(ctx context.Context, name string) context.Context {
	return metadata.NewOutgoingContext(ctx, metadata.Pairs(addresseeKey, name))
}

// AnswerTo makes the server refuse calls that are meant for a node of another name.
func (s *Server) AnswerTo(name string) { s.name.Store(&name) }

// checkAddressee refuses with the code of a missing method, from which a caller knows that nothing was done.
func (s *Server) checkAddressee(ctx context.Context) error {
	meant, own := metadata.ValueFromIncomingContext(ctx, addresseeKey), s.name.Load()
	if len(meant) == 0 || own == nil || meant[0] == *own {
		return nil
	}
	return status.Errorf(codes.Unimplemented, "the node there is %q, not %q", *own, meant[0])
}
