-- Many of the runtime's ways to stop, wake, move and kill a thread, at once.
-- It ends with three threads still blocked, labelled "stuck-mvar", "stuck-stm" and "stuck-delay".
{-# LANGUAGE InterruptibleFFI #-}
module Main (main) where
import Control.Concurrent
import Control.Exception
import Control.Monad
import Foreign.Ptr
import Foreign.StablePtr
import Foreign.C
import GHC.Conc
import System.Environment
import System.Mem
import System.Timeout

foreign import ccall safe "usleep" safeSleep :: CUInt -> IO CInt
foreign import ccall interruptible "usleep" interruptibleSleep :: CUInt -> IO CInt
foreign import ccall "wrapper" wrap :: IO () -> IO (FunPtr (IO ()))
foreign import ccall safe "dynamic" call :: FunPtr (IO ()) -> IO ()

work :: Int -> Int
work n = length (concatMap show [n .. n + 500])

sparked :: Int -> Int
sparked 0 = work 0
sparked n = let a = sparked (n - 1) + work n; b = sparked (n - 1) in a `par` b `pseq` a + b

together :: [IO ()] -> IO ()
together jobs = do
  done <- newEmptyMVar
  forM_ jobs $ \job -> forkFinally job (\_ -> putMVar done ())
  replicateM_ (length jobs) (takeMVar done)

main :: IO ()
main = do
  never <- newEmptyMVar :: IO (MVar ())
  flag <- newTVarIO False
  _ <- newStablePtr (never, flag)
  let stuck name action = forkIO (myThreadId >>= (`labelThread` name) >> action) >>= untilBlocked
      untilBlocked t = threadStatus t >>= \status -> case status of
        ThreadBlocked _ -> pure ()
        _ -> threadDelay 100 >> untilBlocked t
  _ <- stuck "stuck-mvar" (takeMVar never)
  _ <- stuck "stuck-stm" (atomically (readTVar flag >>= (`unless` retry)))
  _ <- stuck "stuck-delay" (threadDelay 100000000)

  turn <- newTVarIO (0 :: Int)
  callback <- wrap (together [yield, void (evaluate (work 1))])
  caps <- getNumCapabilities
  resizes <- notElem "fixed-caps" <$> getArgs
  let shared = sum (map work [1 .. 300])
      wait i = atomically $ readTVar turn >>= \t -> if t < i then retry else writeTVar turn (t + 1)
      victim action = do
        t <- forkIO action
        yield >> killThread t >> labelThread t "dead"
  together $ concat
    [ map wait [0 .. 60]
    , replicate 4 (void (evaluate shared))
    , replicate 20 (victim (mask_ (void (evaluate (work 2))) >> forever yield))
    , replicate 10 (victim (takeMVar never))
    , replicate 5 (victim (void (interruptibleSleep 2000)))
    , replicate 5 (void (timeout 200 (threadDelay 5000)))
    , replicate 5 (void (safeSleep 300) >> call callback)
    , [ newEmptyMVar >>= \v -> forkOn i (putMVar v ()) >> readMVar v | i <- [0 .. 9] ]
    , [ void (evaluate (sparked 8)), threadDelay 2000 >> performGC ]
    , [ runInBoundThread (yield >> threadDelay 100) | rtsSupportsBoundThreads ]
    , [ mapM_ (\n -> setNumCapabilities n >> threadDelay 300) [1, caps + 1, caps] | caps > 1, resizes ]
    ]
