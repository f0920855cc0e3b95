SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.boundpermit_reservation (
    id_hash text NOT NULL COLLATE pg_catalog."C",
    fingerprint text NOT NULL,
    issuer text NOT NULL,
    permit_id text NOT NULL,
    subject text NOT NULL,
    action_type text NOT NULL,
    action_digest text NOT NULL,
    attempt text NOT NULL,
    evidence text NOT NULL,
    reserved_at bigint NOT NULL,
    expires_at bigint NOT NULL,
    keep_until bigint NOT NULL,
    state text NOT NULL,
    completion bytea
);
CREATE TABLE public.boundpermit_store (
    format_version integer NOT NULL,
    purged_through bigint NOT NULL
);
INSERT INTO public.boundpermit_reservation VALUES ('8650758646e3fce02447134fcfe1e57dada2910eb69d74a4608f651ba50e6361', 'f', 'bank', 'open', 'agent', 'pay', 'digest', '', '', 1790000000, 1790000060, 1790086400, 'open', NULL);
INSERT INTO public.boundpermit_reservation VALUES ('b80c3471b228aaac558cb27a1339e5bca0367af009b0d66125ca8d0de63916ec', 'f', 'bank', 'effected', 'agent', 'pay', 'digest', '', '', 1790000000, 1790000060, 1790086400, 'effected', '\x7b2276657273696f6e223a312c226f7574636f6d65223a226566666563746564222c22616374696f6e5f6964223a22742d31222c22737461747573223a3230312c2268656164657273223a7b22436f6e74656e742d54797065223a5b226170706c69636174696f6e2f6a736f6e225d7d2c22626f64795f626173653634223a2265794a70596d4675496a6f69524555774d694a39222c22626f64795f6f6d6974746564223a66616c73652c22636f6e6669726d6174696f6e223a22612e622e63227d');
INSERT INTO public.boundpermit_reservation VALUES ('54708ace7b97d62b27ae6f6278f0a3299ae2d20e03cc71c6f00b50fec44f4aea', 'f', 'bank', 'nothing-done', 'agent', 'pay', 'digest', '', '', 1790000000, 1790000060, 1790086400, 'nothing-done', '\x7b2276657273696f6e223a312c226f7574636f6d65223a226e6f7468696e672d646f6e65222c22737461747573223a3230312c2268656164657273223a7b22436f6e74656e742d54797065223a5b226170706c69636174696f6e2f6a736f6e225d7d2c22626f64795f626173653634223a2265794a70596d4675496a6f69524555774d694a39222c22626f64795f6f6d6974746564223a66616c73652c22636f6e6669726d6174696f6e223a22612e622e63227d');
INSERT INTO public.boundpermit_reservation VALUES ('1156501948cdab6ee4f4c08a34721ca746c45671fae0e166cf6f6461b092789f', 'f', 'bank', 'effect-unknown', 'agent', 'pay', 'digest', '', '', 1790000000, 1790000060, 1790086400, 'effect-unknown', '\x7b2276657273696f6e223a312c226f7574636f6d65223a226566666563742d756e6b6e6f776e222c22737461747573223a3230312c2268656164657273223a7b22436f6e74656e742d54797065223a5b226170706c69636174696f6e2f6a736f6e225d7d2c22626f64795f626173653634223a2265794a70596d4675496a6f69524555774d694a39222c22626f64795f6f6d6974746564223a66616c73652c22636f6e6669726d6174696f6e223a22612e622e63227d');
INSERT INTO public.boundpermit_store VALUES (1, 1789900060);
ALTER TABLE ONLY public.boundpermit_reservation
    ADD CONSTRAINT boundpermit_reservation_pkey PRIMARY KEY (id_hash);
ALTER TABLE ONLY public.boundpermit_store
    ADD CONSTRAINT boundpermit_store_pkey PRIMARY KEY (format_version);
CREATE INDEX boundpermit_settled ON public.boundpermit_reservation USING btree (keep_until) WHERE (state = ANY (ARRAY['effected'::text, 'nothing-done'::text]));
CREATE INDEX boundpermit_unsettled ON public.boundpermit_reservation USING btree (id_hash) WHERE (state = ANY (ARRAY['open'::text, 'effect-unknown'::text]));
